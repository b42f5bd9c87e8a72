#include "checkers/facts/Serialization.h"

#include "checkers/model/Calls.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace mpilint::facts {
namespace {

template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

// Each list of members serves both directions.
void members(auto &Io, Is<Position> auto &X) { Io(X.File, X.Line, X.Column); }
void members(auto &Io, Is<Expr> auto &X) {
  Io(X.Kind, X.Op, X.Volatile, X.AsUnsigned, X.Left, X.Right, X.Value, X.Name,
     X.Pointee);
}
void members(auto &Io, Is<Argument> auto &X) {
  Io(X.Value, X.Record, X.ReadOnly);
}
void members(auto &Io, Is<Stmt> auto &X) {
  Io(X.Kind, X.From, X.Virtual, X.BySomeThreads, X.InNewThread, X.Assigns,
     X.Target, X.Value, X.Size, X.Extent, X.Where, X.Arguments);
}
void members(auto &Io, Is<Block> auto &X) {
  Io(X.Statements, X.Exit, X.Value, X.Successors, X.Handler, X.Where);
}
void members(auto &Io, Is<Variable> auto &X) { Io(X.Name, X.Size, X.ScopeEnd); }
void members(auto &Io, Is<Mention> auto &X) { Io(X.Callee, X.Where); }
void members(auto &Io, Is<Route> auto &X) {
  Io(X.Parameter, X.Global, X.Offsets);
}
void members(auto &Io, Is<BufferUse> auto &X) {
  Io(X.Start, X.Bytes, X.Written, X.Lasts, X.Late, X.Window, X.Target, X.Needs);
}
void members(auto &Io, Is<OpeningStep> auto &X) {
  Io(X.Use, X.Callee, X.Arguments, X.Sure, X.Completes);
}
void members(auto &Io, Is<Function> auto &X) {
  Io(X.Id, X.Name, X.Kind, X.Where, X.Exported, X.Shared, X.Opaque, X.Getter,
     X.Record, X.Overrides, X.Overwrites, X.Mentions, X.MentionedData,
     X.ParameterCount, X.Locals, X.Expressions, X.Blocks, X.Start.Steps,
     X.Start.Whole);
}
void members(auto &Io, Is<Global> auto &X) {
  Io(X.Id, X.Name, X.Where, X.Size, X.Defined, X.Exported, X.Volatile,
     X.InHeader, X.Record);
}
void members(auto &Io, Is<Type::Member> auto &X) {
  Io(X.Name, X.Offset, X.Count, X.Of);
}
void members(auto &Io, Is<Type> auto &X) {
  Io(X.Id, X.Name, X.Class, X.Size, X.Members);
}
void members(auto &Io, Is<Record> auto &X) {
  Io(X.Id, X.Name, X.Private, X.Union, X.Fields, X.Reaches);
}
void members(auto &Io, Is<Annotation> auto &X) {
  Io(X.Function, X.Parameter, X.Effect);
}
void members(auto &Io, Is<Declaration::Slot> auto &X) {
  Io(X.Kind, X.Indirect, X.ReadOnly);
}
void members(auto &Io, Is<Declaration> auto &X) {
  Io(X.Id, X.Name, X.Slots, X.Method);
}
void members(auto &Io, Is<Unit> auto &X) {
  Io(X.File, X.Output, X.Library, X.BeforeMpi4, X.HandleSize, X.Intercepted,
     X.Functions, X.Declarations, X.Globals, X.Records, X.Types, X.Annotations);
}

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept List = requires(T Items) { Items.emplace_back(); };
using OptionalKind = std::optional<model::HandleKind>;

/// A symbol is its number, followed by its text where it first appears.
class Writer {
public:
  void operator()(const auto &...Values) { (write(Values), ...); }

  std::string Bytes;

private:
  template <typename T> void write(const T &Value) {
    if constexpr (Number<T>) {
      uint8_t Buffer[LongestNumber];
      Bytes.append(reinterpret_cast<char *>(Buffer),
                   encodeSLEB128(static_cast<int64_t>(Value), Buffer));
    } else if constexpr (std::same_as<T, Symbol>) {
      auto [Entry, IsNew] = Numbers.try_emplace(Value, Numbers.size());
      write(Entry->second);
      if (IsNew) {
        write(Value.text().size());
        Bytes += Value.text();
      }
    } else if constexpr (std::same_as<T, OptionalKind>) {
      write(Value ? static_cast<int>(*Value) : -1);
    } else if constexpr (List<T>) {
      write(Value.size());
      for (const auto &Item : Value)
        write(Item);
    } else {
      members(*this, Value);
    }
  }

  DenseMap<Symbol, unsigned> Numbers{{Symbol(), 0}};
};

class Reader {
public:
  explicit Reader(StringRef Bytes) : Rest(Bytes) {}

  void operator()(auto &...Values) { (read(Values), ...); }
  bool readAll() const { return !Damaged && Rest.empty(); }

private:
  int64_t number() {
    // Nearly all numbers are small.
    if (Rest.empty() || Rest.bytes_begin()[0] >= 0x40)
      return longNumber();
    int64_t Value = Rest.front();
    Rest = Rest.drop_front();
    return Value;
  }

  LLVM_ATTRIBUTE_NOINLINE int64_t longNumber() {
    unsigned Length = 0;
    const char *Error = nullptr;
    int64_t Value =
        decodeSLEB128(Rest.bytes_begin(), &Length,
                      Rest.take_front(LongestNumber).bytes_end(), &Error);
    Damaged |= Error != nullptr;
    Rest = Rest.substr(Length);
    return Value;
  }

  /// Of things that take at least a byte each.
  size_t count() {
    uint64_t Count = number();
    Damaged |= Count > Rest.size();
    return Damaged ? 0 : Count;
  }

  template <typename T> void read(T &Value) {
    if constexpr (Number<T>) {
      Value = static_cast<T>(number());
    } else if constexpr (std::same_as<T, Symbol>) {
      uint64_t Index = number();
      if (Index == Symbols.size()) {
        size_t Length = count();
        Symbols.emplace_back(Rest.take_front(Length));
        Rest = Rest.substr(Length);
      }
      Damaged |= Index >= Symbols.size();
      Value = Damaged ? Symbol() : Symbols[Index];
    } else if constexpr (std::same_as<T, OptionalKind>) {
      if (uint64_t Kind = number(); Kind < model::handleKinds().size())
        Value = static_cast<model::HandleKind>(Kind);
    } else if constexpr (List<T>) {
      size_t Count = count();
      Value.reserve(std::min<size_t>(Count, 1 << 16));
      for (; Count && !Damaged; --Count)
        read(Value.emplace_back());
    } else {
      members(*this, Value);
    }
  }

  StringRef Rest;
  bool Damaged = false;
  std::vector<Symbol> Symbols{Symbol()};
};

bool isWellFormed(const Block &Each, const Function &In) {
  auto IsExpr = [&](ExprId Id) { return Id < In.Expressions.size(); };
  auto IsStmt = [&](const Stmt &S) {
    return S.Kind <= StmtKind::Deallocate && S.From <= Origin::Standard &&
           IsExpr(S.Target) && IsExpr(S.Value) && IsExpr(S.Extent) &&
           (S.Kind != StmtKind::Deallocate || !S.Arguments.empty()) &&
           all_of(S.Arguments,
                  [&](const Argument &A) { return IsExpr(A.Value); });
  };
  size_t Successors = Each.Exit == ExitKind::Branch ? 2
                      : Each.Exit == ExitKind::Jump ? 1
                                                    : 0;
  return Each.Exit <= ExitKind::Stop && IsExpr(Each.Value) &&
         Each.Successors.size() == Successors &&
         Each.Handler < In.Blocks.size() &&
         all_of(
             Each.Successors,
             [&](BlockId Next) { return Next < In.Blocks.size(); }) &&
         all_of(Each.Statements, IsStmt);
}

bool isWellFormed(const Function &In) {
  if (In.Kind > FunctionKind::Shutdown || In.Blocks.empty() ||
      In.Expressions.empty() || In[UnknownExpr].Kind != ExprKind::Unknown ||
      In.ParameterCount > In.Locals.size())
    return false;
  for (auto [Id, E] : enumerate(In.Expressions))
    if (E.Kind > ExprKind::Binary || E.Op > Operator::ToUnsigned ||
        std::max(E.Left, E.Right) >= std::max<size_t>(Id, 1) ||
        (E.Kind == ExprKind::Local &&
         static_cast<uint64_t>(E.Value) >= In.Locals.size()) ||
        (E.Kind == ExprKind::Constant && !model::findConstant(E.Name.text())))
      return false;
  return all_of(In.Blocks,
                [&](const Block &Each) { return isWellFormed(Each, In); });
}

} // namespace

std::string serialize(const Unit &Facts) {
  Writer Out;
  Out(Facts);
  return std::move(Out.Bytes);
}

Expected<Unit> deserialize(StringRef Bytes) {
  Unit Facts;
  Reader In(Bytes);
  In(Facts);
  if (!In.readAll() || !all_of(Facts.Functions, [](const Function &Each) {
        return isWellFormed(Each);
      }))
    return createStringError("damaged facts");
  return Facts;
}

std::string serialize(const std::vector<BufferUse> &Uses) {
  Writer Out;
  Out(Uses);
  return std::move(Out.Bytes);
}

bool deserialize(StringRef Bytes, std::vector<BufferUse> &Uses) {
  Reader In(Bytes);
  In(Uses);
  return In.readAll();
}

} // namespace mpilint::facts
