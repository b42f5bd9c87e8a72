#include "checkers/ranks/Branches.h"

namespace mpilint::ranks {

using facts::ExprKind;
using facts::Function;

/// The variable that the expression starts with.
static std::optional<int64_t> localIn(const Function &In, facts::ExprId Id) {
  while (In[Id].Kind == ExprKind::Binary || In[Id].Kind == ExprKind::Unary)
    Id = In[Id].Left;
  const facts::Expr &Place = In[In[Id].Left];
  return In[Id].Kind == ExprKind::Load && Place.Kind == ExprKind::Local
             ? std::optional(Place.Value)
             : std::nullopt;
}

bool hasMessage(const link::Outline &Shape, const Function &In, BlockId At) {
  do {
    for (const facts::Stmt &Step : In.Blocks[At].Statements)
      for (const facts::Argument &Given : Step.Arguments)
        if (In[Given.Value].Kind == facts::ExprKind::String)
          return true;
    At = Shape.Dominator[At];
  } while (At != NoBlock && In.Blocks[At].Exit == facts::ExitKind::Jump);
  return false;
}

bool picksOneValue(const Terms &Names, TermId Condition) {
  using facts::Operator;
  const Term &Test = Names[Condition];
  return Test.Is != TermKind::Operation ||
         (llvm::is_contained(
              {Operator::Equal, Operator::NotEqual, Operator::Not}, Test.Op) &&
          Names[Test.Right].Is == TermKind::Literal);
}

bool takesTurns(Divergence &Values, const Fork &Branch) {
  const Terms &Names = *Values.Traced.Names;
  const link::Outline &Shape = *Branch.In->Shape;
  const Term &Test = Names[Values.Traced.conditionOf(Branch).Term];
  BlockId Loop = Shape.LoopOf[Branch.Block];
  auto Varies = [&](TermId Side) {
    return Names.dependsOn(Side, [&](const Term &Own) {
      return Own.Is == TermKind::Choice && Own.Path == Branch.In->Path &&
             Own.Block == Loop;
    });
  };
  auto IsOwn = [&](TermId Side) {
    return Names.dependsOn(Side, [](const Term &Own) {
      return Own.Is == TermKind::Rank || Own.Is == TermKind::Contents;
    });
  };
  return Loop != NoBlock && isComparison(Test.Op) &&
         llvm::all_of(
             Branch.block().Successors,
             [&](BlockId Next) { return Shape.Loops.at(Loop).test(Next); }) &&
         ((Varies(Test.Left) && !Varies(Test.Right) && IsOwn(Test.Right)) ||
          (Varies(Test.Right) && !Varies(Test.Left) && IsOwn(Test.Left)));
}

bool onlyRetries(const Frame &In, BlockId Header,
                 const llvm::BitVector &Wanted) {
  const Function &Code = *In.Code;
  const llvm::BitVector &Body = In.Shape->Loops.at(Header);
  const facts::Expr &Test = Code[Code.Blocks[Header].Value];
  std::optional<int64_t> Flag;
  if (Test.Kind != ExprKind::Binary ||
      Code[Test.Right].Kind == ExprKind::Integer)
    Flag = localIn(Code, Code.Blocks[Header].Value);
  auto IsFlag = [&](facts::ExprId Id) {
    return Code[Id].Kind == ExprKind::Local && Code[Id].Value == Flag;
  };
  auto MayEndLoop = [&](BlockId At) {
    const facts::Block &Part = Code.Blocks[At];
    return llvm::any_of(Part.Successors,
                        [&](BlockId Next) {
                          return !Body.test(Next) &&
                                 !In.Shape->Doomed.test(Next) &&
                                 (At != Header || !Flag);
                        }) ||
           llvm::any_of(Part.Statements, [&](const facts::Stmt &Step) {
             return IsFlag(Step.Target) ||
                    llvm::any_of(Step.Arguments,
                                 [&](const facts::Argument &Given) {
                                   return IsFlag(Given.Value);
                                 });
           });
  };
  llvm::BitVector Before = Body;
  Before.reset(Wanted);
  return Before != Body && llvm::none_of(Before.set_bits(), [&](BlockId At) {
           return MayEndLoop(At) && link::reaches(Code, Header, At, Before);
         });
}

bool mayTestMembership(const Terms &Names, TermId Condition) {
  using facts::Operator;
  const Term &Test = Names[Condition], &Bound = Names[Test.Right];
  if (!isComparison(Test.Op))
    return false;
  bool Orders = Test.Op != Operator::Equal && Test.Op != Operator::NotEqual;
  if (Bound.Is != TermKind::Literal)
    return Orders;
  return Bound.Number < 0 ||
         (Bound.Number == 0 && Orders &&
          applyBinary(Test.Op, Atom::integer(0), Atom::integer(0)) ==
              applyBinary(Test.Op, Atom::integer(1), Atom::integer(0)));
}

bool isSettledByReduction(Divergence &Values, const Fork &Branch,
                          const Clue &Why, const Gathering &Call,
                          llvm::ArrayRef<Gathering> All) {
  Itinerary &Traced = Values.Traced;
  const Terms &Names = *Traced.Names;
  const Gathering *Reduction = llvm::find_if(All, [&](const Gathering &Each) {
    return Each.Calls.back() == Why.Source;
  });
  if (Why.Is != Clue::Contribution || Reduction == All.end() ||
      llvm::none_of(Traced.guardsOf(*Call.At->In, Call.At->Block),
                    [&](const Fork &Guard) {
                      return Names.dependsOn(
                          Traced.conditionOf(Guard).Term, [&](const Term &Own) {
                            return Own.Is == TermKind::Output &&
                                   Own.Step == Why.Source.Step;
                          });
                    }))
    return false;
  const Term &Test = Names[Traced.conditionOf(Branch).Term];
  // The share may be a comparison itself, as `file == NULL` is.
  Value Operand = Value::unknown();
  Operand.Term = Test.Left;
  bool HoldsAtZero =
      llvm::any_of(Values.of(Operand),
                   [&](const Clue &One) { return One.Source == Why.Source; }) &&
      (Test.Op == facts::Operator::Not ||
       (isComparison(Test.Op) &&
        applyBinary(Test.Op, Atom::integer(0),
                    Atom::integer(Names[Test.Right].Number))
                .truth() == true));
  return model::needsEveryShare(Reduction->Stated.Operation.text()) ||
         Branch.sideOf(*Traced.blockIn(*Branch.In, *Call.At)) == HoldsAtZero;
}

bool returnsWhatItTests(const Function &In, const facts::Block &Branch,
                        const facts::Block &Exit) {
  std::optional<int64_t> Result = localIn(In, Exit.Value);
  return Result && Result == localIn(In, Branch.Value);
}

bool alwaysFollows(const link::Outline &Shape, BlockId Branch,
                   std::optional<BlockId> Later) {
  BlockId At = Shape.Meets[Branch];
  while (At != NoBlock && At != Later)
    At = Shape.Meets[At];
  return At != NoBlock;
}

bool endsProgram(Project &All, const Function &In, BlockId Leaves) {
  const link::Outline &Shape = All.Shapes.of(In);
  const facts::Block &Part = In.Blocks[Leaves];
  if (BlockId Above = Shape.Dominator[Leaves];
      Above != NoBlock && In.Blocks[Above].Where == Part.Where)
    return true;
  if (hasMessage(Shape, In, Leaves) && !Part.Statements.empty() &&
      Part.Statements.back().Kind == facts::StmtKind::Call &&
      llvm::any_of(All.Linked.targetsOf(In, Part.Statements.back()).Definitions,
                   [&](const Function *Handler) {
                     return All.Does.has(*Handler, link::CallsMpi) &&
                            All.Shapes.of(*Handler).Doomed.any();
                   }))
    return true;
  llvm::ArrayRef<const Function *> Callers = All.Linked.callersOf(In);
  return Part.Value && !Callers.empty() &&
         llvm::all_of(Callers, [&](const Function *Caller) {
           const llvm::BitVector &Doomed = All.Shapes.of(*Caller).Doomed;
           return llvm::all_of(Caller->Blocks, [&](const facts::Block &Each) {
             return llvm::none_of(Each.Statements,
                                  [&](const facts::Stmt &Step) {
                                    return Step.Kind == facts::StmtKind::Call &&
                                           Caller->calleeOf(Step) == In.Id;
                                  }) ||
                    llvm::any_of(Each.Successors, [&](BlockId Next) {
                      return Doomed.test(Next);
                    });
           });
         });
}

bool capsRanks(const Terms &Names, TermId Condition) {
  const Term &Test = Names[Condition];
  auto IsCap = [&](TermId Bound) {
    auto Has = [&](TermKind Is) {
      return llvm::any_of(Names.inputsOf(Bound),
                          [&](TermId Input) { return Names[Input].Is == Is; });
    };
    return Has(TermKind::Size) && Has(TermKind::Assigned);
  };
  return isComparison(Test.Op) &&
         ((Names[Test.Left].Is == TermKind::Rank && IsCap(Test.Right)) ||
          (Names[Test.Right].Is == TermKind::Rank && IsCap(Test.Left)));
}

} // namespace mpilint::ranks
