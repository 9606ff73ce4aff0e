from hypothesis import given
from hypothesis import strategies as st

from holdfast.model.sessions import OpenLoop, Session
from holdfast.model.threads import continued, derive_threads

names = st.sampled_from("abc")
loops = st.builds(
    OpenLoop, id=st.none() | names, title=names, next_action=names, status=st.sampled_from(["open", "closed"])
)
wraps = st.tuples(
    st.lists(loops, max_size=3), st.lists(names, max_size=2), st.lists(names, max_size=1), st.integers(0, 9)
)


def chain(steps):
    return [
        Session(
            session_id=f"s{number}",
            goal="g",
            summary=f"step {number}",
            constraints=constraints,
            drop_constraints=dropped,
            open_loops=[loop.completed("") for loop in open_loops],
            source_head_sha=None,
            created_at="",
            thread="t",
            parents=[f"s{number - 1}"] if number else [],
            author="a",
            branch="main",
            recorded_at=f"2026-01-0{clock}",
        )
        for number, (open_loops, constraints, dropped, clock) in enumerate(steps)
    ]


@given(st.lists(wraps, min_size=1, max_size=8), st.randoms())
def test_deriving_in_any_order_gives_what_wrapping_one_by_one_gave(steps, random):
    sessions, state = chain(steps), None
    for session in sessions:
        state = continued(state, session)
    random.shuffle(sessions)

    assert derive_threads(sessions) == [state]


@given(st.lists(wraps, min_size=2, max_size=6))
def test_undoing_the_last_wrap_restores_the_state_before_it_and_can_be_undone(steps):
    sessions = chain(steps)
    last = sessions[-1]
    undoing = last.replace(session_id="u1", parents=[last.session_id], undoes=last.session_id)
    redoing = last.replace(session_id="u2", parents=["u1"], undoes="u1")

    def state(some):
        return derive_threads(some)[0].replace(heads=[])

    assert state([*sessions, undoing]) == state(sessions[:-1])
    assert state([*sessions, undoing, redoing]) == state(sessions)
