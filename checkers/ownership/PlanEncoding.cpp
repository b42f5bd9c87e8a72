// A unit's plan as JSON, for worker processes and for the cache's keys.

#include "checkers/ownership/Plan.h"

using namespace llvm;

namespace mpilint::ownership {
namespace {

// Symbols and paths need not be UTF-8 as JSON's strings must, so they are hex.
bool mapHex(json::ObjectMapper &Fields, StringLiteral Key, std::string &Text) {
  std::string Hex;
  return Fields && Fields.map(Key, Hex) && tryGetFromHex(Hex, Text);
}

bool decode(const json::Value &Json, report::Location &Place,
            json::Path Where) {
  json::ObjectMapper Fields(Json, Where);
  int Line = 0, Column = 0;
  if (!mapHex(Fields, "file", Place.File) || !Fields.map("line", Line) ||
      !Fields.map("column", Column))
    return false;
  Place.Line = Line;
  Place.Column = Column;
  return true;
}

} // namespace

static json::Value toJSON(const Question &Asked) {
  json::Array Settled;
  for (const report::Location &Place : Asked.Settled)
    Settled.push_back(json::Object{{"file", toHex(Place.File)},
                                   {"line", Place.Line},
                                   {"column", Place.Column}});
  json::Array OwnHomes;
  for (facts::Symbol Home : Asked.OwnHomes)
    OwnHomes.push_back(toHex(Home.text()));
  return json::Object{{"function", toHex(Asked.Function.text())},
                      {"repeats", Asked.Repeats},
                      {"once", Asked.Once},
                      {"freesWindowBases", Asked.FreesWindowBases},
                      {"sessions", static_cast<int>(Asked.Sessions)},
                      {"ownHomes", std::move(OwnHomes)},
                      {"settled", std::move(Settled)}};
}

static bool fromJSON(const json::Value &Json, Question &Asked,
                     json::Path Where) {
  json::ObjectMapper Fields(Json, Where);
  std::string Function;
  uint64_t Sessions = 0;
  std::vector<std::string> OwnHomes;
  if (!mapHex(Fields, "function", Function) ||
      !Fields.map("repeats", Asked.Repeats) ||
      !Fields.map("once", Asked.Once) ||
      !Fields.map("freesWindowBases", Asked.FreesWindowBases) ||
      !Fields.map("ownHomes", OwnHomes) || !Fields.map("sessions", Sessions) ||
      Sessions > static_cast<uint64_t>(SessionUse::Only))
    return false;
  Asked.Sessions = static_cast<SessionUse>(Sessions);
  Asked.Function = facts::Symbol(Function);
  for (const std::string &Hex : OwnHomes) {
    std::string Name;
    if (!tryGetFromHex(Hex, Name))
      return false;
    Asked.OwnHomes.emplace_back(Name);
  }
  const json::Array *Settled = Json.getAsObject()->getArray("settled");
  return Settled && all_of(*Settled, [&](const json::Value &Place) {
           return decode(Place, Asked.Settled.emplace_back(), Where);
         });
}

json::Value toJSON(const UnitPlan &Plan) {
  json::Array Questions;
  for (const Question &Asked : Plan.Questions)
    Questions.push_back(toJSON(Asked));
  return json::Object{{"callees", Plan.Callees},
                      {"questions", std::move(Questions)}};
}

bool fromJSON(const json::Value &Json, UnitPlan &Plan, json::Path Where) {
  json::ObjectMapper Fields(Json, Where);
  return Fields && Fields.map("callees", Plan.Callees) &&
         Fields.map("questions", Plan.Questions);
}

} // namespace mpilint::ownership
