#include "runtime/shim/Python.h"

#include "runtime/shim/Call.h"

#include <dlfcn.h>
#include <filesystem>
#include <set>
#include <unordered_map>

namespace mpilint::runtime {
namespace {

struct PyObject;

/// The part of the C API that is the same from Python 3.9 on.
struct Interpreter {
  bool Complete = true;

  template <typename Type> Type *need(const char *Symbol) {
    void *Found = dlsym(RTLD_DEFAULT, Symbol);
    Complete &= Found != nullptr;
    return reinterpret_cast<Type *>(Found);
  }

#define PYTHON(Name, ...)                                                      \
  std::add_pointer_t<__VA_ARGS__> Name = need<__VA_ARGS__>(#Name)
  PYTHON(Py_IsInitialized, int());
  PYTHON(Py_IncRef, void(PyObject *));
  PYTHON(Py_DecRef, void(PyObject *));
  PYTHON(PyGILState_Check, int());
  PYTHON(PyGILState_Ensure, int());
  PYTHON(PyGILState_Release, void(int));
  PYTHON(PyGILState_GetThisThreadState, void *());
  PYTHON(PyEval_GetFrame, PyObject *());
  PYTHON(PyFrame_GetBack, PyObject *(PyObject *));
  PYTHON(PyFrame_GetCode, PyObject *(PyObject *));
  PYTHON(PyFrame_GetLineNumber, int(PyObject *));
  PYTHON(PyObject_GetAttrString, PyObject *(PyObject *, const char *));
  PYTHON(PyUnicode_EncodeFSDefault, PyObject *(PyObject *));
  PYTHON(PyBytes_AsString, const char *(PyObject *));
  PYTHON(PyErr_Fetch, void(PyObject **, PyObject **, PyObject **));
  PYTHON(PyErr_Restore, void(PyObject *, PyObject *, PyObject *));
#undef PYTHON

  std::string attribute(PyObject *Owner, const char *Name) const {
    PyObject *Text = PyObject_GetAttrString(Owner, Name);
    PyObject *Bytes = Text ? PyUnicode_EncodeFSDefault(Text) : nullptr;
    std::string Result = Bytes ? PyBytes_AsString(Bytes) : "";
    Py_DecRef(Bytes);
    Py_DecRef(Text);
    return Result;
  }
};

struct CodeTable {
  static constexpr size_t MaxObjects = 1 << 14;

  std::mutex Mutex;
  std::set<PythonCode> Known;
  /// Each holds a reference, so that its address is not used again.
  std::unordered_map<PyObject *, const PythonCode *> ByObject;
};

const PythonCode *describeCode(const Interpreter &Python, PyObject *Code) {
  CodeTable &Table = lasting<CodeTable>();
  std::unique_lock Guard(Table.Mutex);
  if (auto Found = Table.ByObject.find(Code); Found != Table.ByObject.end())
    return Found->second;
  Guard.unlock();
  PythonCode New{Python.attribute(Code, "co_filename"),
                 Python.attribute(Code, "co_name")};
  std::error_code Failure;
  if (!New.File.starts_with('<'))
    New.File = std::filesystem::absolute(New.File, Failure).lexically_normal();
  Guard.lock();
  const PythonCode *Result = &*Table.Known.insert(std::move(New)).first;
  if (Table.ByObject.size() < CodeTable::MaxObjects &&
      Table.ByObject.emplace(Code, Result).second)
    Python.Py_IncRef(Code);
  return Result;
}

} // namespace

std::vector<PythonFrame> pythonTraceback(size_t Limit, bool MayTakeLock) {
  const Interpreter &Python = lasting<Interpreter>();
  if (!Python.Complete || !Python.Py_IsInitialized() ||
      !Python.PyGILState_GetThisThreadState() ||
      !(MayTakeLock || Python.PyGILState_Check()))
    return {};
  int LockState = Python.PyGILState_Ensure();
  PyObject *Type, *Value, *Raised;
  Python.PyErr_Fetch(&Type, &Value, &Raised);

  std::vector<PythonFrame> Frames;
  PyObject *Current = Python.PyEval_GetFrame();
  Python.Py_IncRef(Current);
  while (Current && Frames.size() < Limit) {
    PyObject *Code = Python.PyFrame_GetCode(Current);
    const PythonCode *Described = describeCode(Python, Code);
    int Line = Python.PyFrame_GetLineNumber(Current);
    if (Line > 0 && !Described->File.starts_with("<frozen "))
      Frames.emplace_back(Described, Line);
    Python.Py_DecRef(Code);
    PyObject *Outer = Python.PyFrame_GetBack(Current);
    Python.Py_DecRef(Current);
    Current = Outer;
  }
  Python.Py_DecRef(Current);

  Python.PyErr_Restore(Type, Value, Raised);
  Python.PyGILState_Release(LockState);
  return Frames;
}

} // namespace mpilint::runtime
