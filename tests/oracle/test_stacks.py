"""The stack check finds each kind of mistake."""

import unittest

import callers
import sources
import stacks
from tapes import Json

# a calls b, which calls c; then a calls d.
TRACE = ["A.a", "B.b", "C.c", "<", "<", "D.d", "<", "<"]


def step(frames: str, fact: str = "blocked", thread: str = "main") -> Json:
    return {"frames": frames.split(), "fact": fact, "thread": thread}


def faults(*steps: Json, trace: list[str] = TRACE) -> int:
    tally = stacks.Tally()
    tally.check_unit(list(steps), trace, "here")
    return tally.faults.total()


class StackCheck(unittest.TestCase):
    def test_frames_may_be_left_out(self) -> None:
        self.assertEqual(faults(step("A.a"), step("A.a C.c"), step("B.b"), step("D.d"), step("A.a")), 0)

    def test_an_invented_frame_is_found(self) -> None:
        self.assertEqual(faults(step("A.a X.x C.c")), 1)
        self.assertEqual(faults(step("A.a X.x")), 1)

    def test_wrong_nesting_is_found(self) -> None:
        self.assertEqual(faults(step("B.b A.a C.c")), 1)
        self.assertEqual(faults(step("A.a B.b D.d")), 1)

    def test_steps_out_of_order_are_found(self) -> None:
        self.assertEqual(faults(step("A.a D.d"), step("A.a B.b")), 1)
        self.assertEqual(faults(step("C.c"), step("B.b"), step("C.c")), 1)

    def test_two_transitions_need_two_invocations(self) -> None:
        self.assertEqual(faults(step("C.c", "transition"), step("C.c", "transition")), 1)

    def test_a_wrong_thread_is_found(self) -> None:
        trace = ["thread RM Event dispatcher", *TRACE, "<"]
        self.assertEqual(faults(step("A.a", thread="RM Event dispatcher"), trace=trace), 0)
        self.assertEqual(faults(step("A.a", thread="RM StateStore dispatcher"), trace=trace), 1)

    def test_a_call_that_the_source_does_not_make_is_found(self) -> None:
        def method(path: str, calls: str) -> sources.Method:
            return sources.Method("1", path, 1, 1, set(calls.split()))

        methods = {"A.a": method("A", "helper"), "A.helper": method("A", "b"), "B.b": method("B", "c")}
        self.assertTrue(callers.reaches("A.a", "B.b", methods))
        self.assertFalse(callers.reaches("A.a", "C.c", methods))
