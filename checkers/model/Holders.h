// The classes of the C++ library that hold values, and what their methods do.

#ifndef MPILINT_MODEL_HOLDERS_H
#define MPILINT_MODEL_HOLDERS_H

#include <cstdint>
#include <optional>
#include <string_view>

namespace mpilint::model {

enum class Holder : uint8_t {
  None,
  /// Elements in a row, on the heap.
  Vector,
  /// Elements in an order that insertions shift.
  Sequence,
  /// Pairs of a key and a value.
  Map,
  Array,
  Iterator,
  String,
  /// Members at fixed places.
  Tuple,
  /// One value, or none.
  Optional,
  Atomic,
  UniquePointer,
  SharedPointer,
  Callable,
  Thread,
};

/// Class is a name in the standard namespace, without its arguments.
Holder holderOf(std::string_view Class);

enum class Method : uint8_t {
  None,
  /// The element with an index or key.
  At,
  /// A pointer or iterator to the first element, or to the one value.
  Begin,
  End,
  Front,
  Back,
  Find,
  /// A reference to the one value.
  Value,
  Size,
  Empty,
  HasValue,
  /// Any other question, whose answer is not kept track of.
  Inspect,
  Append,
  Prepend,
  Fill,
  Resize,
  Clear,
  DropLast,
  /// Removes elements, and so moves the others.
  Erase,
  Reserve,
  /// Destroys the one value, and takes another if it is given one.
  Reset,
  /// Gives the one value to the caller.
  Release,
  Load,
  Store,
  Invoke,
  Join,
};

/// An operator goes by its symbol, and a conversion by "bool" or "convert".
Method methodOf(Holder Of, std::string_view Name);

enum class Helper : uint8_t {
  None,
  /// Returns its argument, or that argument's address.
  Identity,
  Swap,
  Exchange,
  Minimum,
  Maximum,
  /// Constructs its result's members from its arguments.
  MakeTuple,
  /// Constructs an object on the heap, and returns a smart pointer to it.
  MakePointer,
  /// A member of a tuple or array, by its template argument.
  Get,
  /// An iterator that has moved on.
  Advance,
  /// The number of exceptions under way.
  CountExceptions,
};

/// The function must be the library's own.
Helper helperOf(std::string_view Function);

/// The arguments at which an algorithm starts to read and to write a range.
struct Algorithm {
  std::optional<unsigned> Reads, Writes;
};

/// For the library's own function, with so many arguments.
std::optional<Algorithm> algorithmOf(std::string_view Function,
                                     unsigned Arguments);

} // namespace mpilint::model

#endif
