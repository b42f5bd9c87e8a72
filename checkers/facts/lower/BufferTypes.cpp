// The C types that pointers have before they are cast to void.

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/facts/lower/UnitLowering.h"

#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace mpilint::facts {
namespace {

using model::TypeClass;

constexpr size_t MostMembers = 64;

TypeClass classOf(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (Type->isAnyComplexType() ||
      (Class && Class->isInStdNamespace() && Class->getName() == "complex"))
    return TypeClass::Complex;
  if (Type->isEnumeralType())
    return TypeClass::Enumeration;
  if (Type->isBooleanType())
    return TypeClass::Boolean;
  if (Type->isSpecificBuiltinType(BuiltinType::Char_S) ||
      Type->isSpecificBuiltinType(BuiltinType::Char_U))
    return TypeClass::Character;
  if (Type->isIntegerType() && !Type->isWideCharType())
    return Type->isSignedIntegerType() ? TypeClass::Signed
                                       : TypeClass::Unsigned;
  if (Type->isRealFloatingType())
    return TypeClass::Real;
  if (Type->isPointerType())
    return TypeClass::Pointer;
  return Type->isStructureOrClassType() ? TypeClass::Record : TypeClass::Other;
}

/// Without qualifiers and array bounds.
QualType itemOf(QualType Type) {
  while (true) {
    Type = Type->getBaseElementTypeUnsafe()->getCanonicalTypeUnqualified();
    if (holderOf(Type) != model::Holder::Array)
      return Type;
    Type = elementOf(Type);
  }
}

} // namespace

Symbol UnitLowering::bufferTypeOf(QualType Pointee) {
  QualType Item = itemOf(Pointee);
  // Bytes are how programs stage data of any type.
  return sizeOf(Item) > 1 || Item->isBooleanType() ? mentionType(Item)
                                                   : Symbol();
}

Symbol UnitLowering::mentionType(QualType Item) {
  if (auto Known = TypeIds.find(Item.getTypePtr()); Known != TypeIds.end())
    return Known->second;
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Policy.Bool = true;
  Type New{.Name = Symbol(Item.getAsString(Policy)),
           .Class = classOf(Item),
           .Size = sizeOf(Item)};
  New.Id = New.Name;
  if (const RecordDecl *Fields = Item->getAsRecordDecl()) {
    New.Id = Names.symbolOf(*Fields);
    if (New.Class == TypeClass::Record &&
        (!New.Size || (isStandard(*Fields) && Fields->getName() != "pair") ||
         !listMembers(*Fields->getDefinition(), 0, New.Members))) {
      New.Class = TypeClass::Other;
      New.Members.clear();
    }
  }
  Result.Types.push_back(New);
  return TypeIds[Item.getTypePtr()] = New.Id;
}

/// False if the record has too many, or some that have no plain place.
bool UnitLowering::listMembers(const RecordDecl &Fields, uint32_t Offset,
                               std::vector<Type::Member> &Members) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Fields)) {
    if (Class->isDynamicClass())
      return false;
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (const CXXRecordDecl *Part = Base.getType()->getAsCXXRecordDecl();
          !Part || !listMembers(*Part,
                                Offset + Context.getASTRecordLayout(Class)
                                             .getBaseClassOffset(Part)
                                             .getQuantity(),
                                Members))
        return false;
  }
  for (const FieldDecl *Field : Fields.fields()) {
    if (Field->isBitField() || Field->getType()->isReferenceType() ||
        Members.size() == MostMembers)
      return false;
    QualType Item = itemOf(Field->getType());
    uint32_t Each = sizeOf(Item), Whole = sizeOf(Field->getType());
    if (!Each || !Whole)
      return false;
    Members.push_back({Symbol(Field->getName()),
                       Offset + uint32_t(Context.getFieldOffset(Field) / 8),
                       Whole / Each, mentionType(Item)});
  }
  return true;
}

} // namespace mpilint::facts
