"""Three hundred of the commonest words of English. Cohen and others stop as many, but do not print theirs."""

_WORDS = """
a able about above across add after again against ago air all almost along also always among an and another
answer any anything are around as ask at away back be because become been before began begin being below
better between big book both boy but by call came can change children city close come could country cut day
did different do does down during each early earth end enough even every example eye face family far father
feel feet few find first follow food for form found four from get girl give go good got great group grow had
hand hard has have he head hear help her here high him his home house how however i idea if important in into
is it its just keep kind know land large last later learn leave left let letter life light like line list
little live long look made make man many may me mean men might more most mother move much must my name near
need never new next night no not now number of off often old on once one only open or other our out over own
page paper part people picture place play point put read really right run said same saw say school second see
seem set she should show side since small so some something sometimes soon sound start state still stop story
study such take talk tell than that the their them then there these they thing think this those thought three
through time to together too took try turn two under until up upon us use used very walk want was water way we
well went were what when where whether which while white who why will with within without word work world
would write year yes yet you young your yourself
"""

COMMON_WORDS = frozenset(_WORDS.split())
