"""English forms that a stemmer cannot relate, so that "why did we choose it" finds "we chose it".

A form that is more often a word of its own, such as `left`, `bit` or `bound`, is not here.
"""

_FORMS = """
    become became; begin began begun; break broke broken; bring brought; build built; buy bought; catch caught;
    child children; choose chose chosen; come came; deal dealt; deploy deployment deployments; draw drew drawn;
    drive drove driven; eat ate eaten; employ employment; fall fell fallen; feel felt; find found; fly flew flown;
    forbid forbade forbidden; forget forgot forgotten; freeze froze frozen; get got gotten; give gave given;
    go goes went gone; grow grew grown; hang hung; hear heard; hide hid hidden; hold held; index indices; keep kept;
    know knew known; lead led; lose lost; make made; mean meant; meet met; override overrode overridden;
    overwrite overwrote overwritten; pay paid payment payments; rebuild rebuilt; rewrite rewrote rewritten;
    ride rode ridden; run ran; say said; see saw seen; sell sold; send sent; show shown; sing sang sung; sleep slept;
    speak spoke spoken; spend spent; stand stood; steal stole stolen; stick stuck; take took taken; teach taught;
    tell told; think thought; throw threw thrown; understand understood; wake woke woken; wear wore worn; win won;
    write wrote written
"""
BASE_FORMS = {form: base for base, *forms in map(str.split, _FORMS.split(";")) for form in forms}
