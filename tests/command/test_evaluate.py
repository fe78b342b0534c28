"""shd.evaluate, against NumPy in doubles."""
import numpy as np
import pytest
from conftest import loads_into_other_programs

pytestmark = loads_into_other_programs

A, B, C = np.random.default_rng(1).uniform(-4, 4, (3, 5000)).astype("f4")
EDGES = np.array([0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, 1e-10, -1e-10, np.inf, -np.inf, np.nan], "f4")


def by_numpy(expression, **arrays):
    with np.errstate(all="ignore"):
        return eval(expression, {**vars(np), "round": np.rint, "abs": abs}, arrays)


@pytest.mark.parametrize("expression", ["a * b + c", "(a - b) / c - 1 / 3 * 0", "sqrt(a * a + b * b)", "-a + +2.5e-1"])
def test_arithmetic_has_the_bits_of_numpy(shd, expression):
    result = shd.evaluate(expression, a=A, b=B, c=C)
    assert result.dtype == np.float32 and np.array_equal(result, by_numpy(expression, a=A, b=B, c=C))


ONE = """abs arccos arccosh arcsin arcsinh arctan arctanh ceil cos cosh exp expm1 floor isfinite isinf isnan log log10
log1p log2 round sign sin sinh sqrt tan tanh trunc""".split()
TWO = ["arctan2", "copysign", "hypot", "maximum", "minimum"]


@pytest.mark.parametrize("expression", [f"{name}(a)" for name in ONE] + [f"{name}(a, b)" for name in TWO] + ["a ** b"])
def test_functions(shd, expression):
    for a, b in (A, B), (EDGES[:, None], EDGES):
        wanted = by_numpy(expression, a=a.astype("f8"), b=b.astype("f8"))
        slack = 2e-7 if expression[:4] in ("sin(", "cos(") else 1e-37
        with np.errstate(over="ignore"):
            np.testing.assert_allclose(shd.evaluate(expression), wanted.astype("f4"), rtol=1e-5, atol=slack)


@pytest.mark.parametrize(
    "expression",
    [
        "a % b",
        "a // b",
        "fmod(a, b)",
        "a ** 2",
        "1 / 2 + a",
        "where((a > 0) & ~(b > 1) | (a == b), a, -b)",
        "(a > 0) ^ (b > 0)",
    ],
)
def test_operators_are_those_of_python(shd, expression):
    a, b = np.arange(-9.0, 9)[:, None], np.array([-4, -1, 2, 3, 7.0])
    wanted = by_numpy(expression, a=a, b=b)
    result = shd.evaluate(expression, {"a": a, "b": b})
    assert result.dtype == (bool if wanted.dtype == bool else np.float32) and np.array_equal(result, wanted)


@pytest.mark.parametrize("expression", ["a % b", "a // b", "fmod(a, b)"])
def test_remainders_are_exact(shd, expression):
    for a, b in (A * 20_000, B), (A * 1e30, B * 1e-3), (A * 1e-38, B * 1e-41), (EDGES[:, None], EDGES):
        np.testing.assert_array_equal(shd.evaluate(expression), by_numpy(expression, a=a, b=b))


def test_large_angles(shd):
    angles = (np.geomspace(1, 3e38, 5000) * np.sign(A)).astype("f4")
    for name in "sin", "cos":
        np.testing.assert_allclose(shd.evaluate(f"{name}(angles)"), getattr(np, name)(angles.astype("f8")), atol=6e-7)


def test_variables_of_any_name_and_type(shd):
    größe, mask = np.arange(3, dtype=">i8"), np.array([True, False, True])
    assert shd.evaluate("where(mask, größe * float, A0)", float=2, A0=-1).tolist() == [0, -1, 4]
    assert shd.evaluate("mask & (0 < größe <= 2)").tolist() == (mask & (größe > 0)).tolist()
    assert shd.evaluate("B", {}, {"B": 7}) == 7
    assert np.array_equal(shd.evaluate("t * 2", t=A.reshape(50, 100).T), A.reshape(50, 100).T * 2)
    assert shd.evaluate("  1 +\n 2  # three") == 3
    assert shd.evaluate("A * 2", A=A[:0]).shape == (0,)


def test_out(shd):
    a = A.copy()
    assert shd.evaluate("a * 2", out=a) is a and np.array_equal(a, A * 2)
    assert np.array_equal(shd.evaluate("a - b", b=a[:1], out=a), (A - A[0]) * 2)
    for out in np.empty((5000, 2), "f4")[:, 0], np.empty(5000):
        assert np.array_equal(shd.evaluate("A + 1", out=out), A + 1)
    assert np.array_equal(shd.evaluate("A > 0", out=np.empty(5000, "f4")), A > 0)


@pytest.mark.parametrize(
    "expression, cause",
    [
        ("a +", "is no expression"),
        ("a) + (a", "is no expression"),
        ("missing", "'missing', which was not given"),
        ("sine(a)", "did you mean 'sin"),
        ("sum(a)", "no function 'sum'"),
        ("sin(a, a)", "takes 1 argument, not 2"),
        ("a > 0 & a", r"as in \(a > 0\) &"),
        ("a and a", "use &"),
        ("a[0]", r"does not take 'a\[0\]'"),
        ("'x'", "does not take"),
        ("1e39", "too large"),
        ("16777217", "cannot hold 16777217"),
        ("np.sin(a)", "as 'sin' in place of"),
        ("masked", "lose the mask"),
        ("a + short", "do not broadcast"),
        ("stamps", "cannot hold all the integers of 'stamps'"),
        ("huge", "'huge' are too large"),
        ("waves", "real numbers"),
    ],
)
def test_faults_are_named(shd, expression, cause):
    with pytest.raises(shd.Error, match=cause):
        shd.evaluate(
            expression, a=A, short=A[:2], masked=np.ma.array(A), stamps=[2**53 + 1], huge=[1e300], waves=[1j]
        )


def test_denormals_have_logarithms_and_powers(shd):
    a = np.float32([1e-39, 1e-44, 2])
    for name in ("log", "log2", "log10"):
        assert np.allclose(shd.evaluate(f"{name}(a)", a=a), getattr(np, name)(a), rtol=1e-6)
    assert np.allclose(shd.evaluate("a ** 0.25", a=a), a**0.25, rtol=1e-5, atol=0)
