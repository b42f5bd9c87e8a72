#include "checkers/model/Holders.h"

#include "checkers/model/Text.h"

namespace mpilint::model {
namespace {

constexpr Row<Holder> Holders[] = {
    {Holder::Vector, "vector"},
    {Holder::Sequence, "deque list queue"},
    {Holder::Map, "map unordered_map"},
    {Holder::Array, "array"},
    {Holder::Iterator,
     "__normal_iterator __wrap_iter _Deque_iterator _List_iterator "
     "_List_const_iterator _Rb_tree_iterator _Rb_tree_const_iterator "
     "_Node_iterator _Node_const_iterator _Node_iterator_base"},
    {Holder::String, "basic_string basic_string_view"},
    {Holder::Tuple, "pair tuple"},
    {Holder::Optional, "optional"},
    {Holder::Atomic, "atomic __atomic_base"},
    {Holder::UniquePointer, "unique_ptr"},
    {Holder::SharedPointer, "shared_ptr __shared_ptr __shared_ptr_access"},
    {Holder::Callable, "function"},
    {Holder::Thread, "thread jthread"},
};

constexpr Row<Method> OfContainers[] = {
    {Method::At, "at []"},
    {Method::Begin, "data begin cbegin"},
    {Method::End, "end cend"},
    {Method::Front, "front"},
    {Method::Back, "back"},
    {Method::Find, "find"},
    {Method::Size, "size"},
    {Method::Empty, "empty"},
    {Method::Inspect, "capacity count contains"},
    {Method::Append, "push_back emplace_back push"},
    {Method::Prepend, "push_front emplace_front"},
    {Method::Fill, "fill assign"},
    {Method::Resize, "resize"},
    {Method::Clear, "clear"},
    {Method::DropLast, "pop_back"},
    {Method::Erase, "erase pop_front pop"},
    {Method::Reserve, "reserve shrink_to_fit"},
};

constexpr Row<Method> OfStrings[] = {{Method::Begin, "c_str data"}};

constexpr Row<Method> OfSingles[] = {
    {Method::Begin, "get ->"},
    {Method::Value, "* value"},
    {Method::At, "[]"},
    {Method::HasValue, "bool has_value"},
    {Method::Reset, "reset emplace"},
    {Method::Release, "release"},
    {Method::Invoke, "()"},
    {Method::Join, "join joinable detach"},
};

constexpr Row<Method> OfAtomics[] = {{Method::Load, "load convert bool"},
                                     {Method::Store, "store ="}};

constexpr Row<Helper> Helpers[] = {
    {Helper::Identity, "move forward addressof __addressof as_const"},
    {Helper::Swap, "swap"},
    {Helper::Exchange, "exchange __exchange"},
    {Helper::Minimum, "min"},
    {Helper::Maximum, "max"},
    {Helper::MakeTuple, "make_pair make_tuple"},
    {Helper::MakePointer, "make_unique make_shared"},
    {Helper::Get, "get"},
    {Helper::Advance, "next prev"},
    {Helper::CountExceptions, "uncaught_exception uncaught_exceptions"},
};

constexpr Row<Algorithm> WithTwoArguments[] = {
    {{.Reads = 0}, "min_element max_element minmax_element reduce"},
    {{.Writes = 0}, "sort stable_sort reverse"}};

constexpr Row<Algorithm> WithThreeArguments[] = {
    {{.Reads = 0}, "accumulate count"},
    {{.Writes = 0}, "fill fill_n iota"},
    {{.Reads = 0, .Writes = 2}, "copy copy_n"}};

} // namespace

Holder holderOf(std::string_view Class) {
  return valueOf(Holders, Class).value_or(Holder::None);
}

Method methodOf(Holder Of, std::string_view Name) {
  if (Of == Holder::None || Of == Holder::Iterator || Of == Holder::Tuple)
    return Method::None;
  return (Of <= Holder::Array    ? valueOf(OfContainers, Name)
          : Of == Holder::String ? valueOf(OfStrings, Name)
          : Of == Holder::Atomic ? valueOf(OfAtomics, Name)
                                 : valueOf(OfSingles, Name))
      .value_or(Method::None);
}

Helper helperOf(std::string_view Function) {
  return valueOf(Helpers, Function).value_or(Helper::None);
}

std::optional<Algorithm> algorithmOf(std::string_view Function,
                                     unsigned Arguments) {
  return Arguments == 2   ? valueOf(WithTwoArguments, Function)
         : Arguments == 3 ? valueOf(WithThreeArguments, Function)
                          : std::nullopt;
}

} // namespace mpilint::model
