"""The languages of which only the symbols are read."""

import random

import pytest

from tests.unit.code.test_extraction import edges, extracted

JAVA = """package shop;
/** Takes money. */
public class Pay<T> {
  static final int LIMIT = 1, FLOOR = 0;
  private int tries;
  Pay() {}
  // Once.
  @Override
  void charge() {
    run(new Runnable() { public void run() {} });
  }
  void charge(int times) {}
  interface Sink { void put(); }
}
"""
RUST = """const LIMIT: u8 = 1;
/// Takes money.
#[derive(Debug)]
pub struct Pay<T>(T);
impl<T> fmt::Display for &Pay<T> {
    fn charge(&self) {
        fn inner() {}
        run(inner());
    }
}
trait Sink { fn put(); }
mod tests { fn works() {} }
"""
C_SHARP = """namespace Shop;
/// <summary>Takes money.</summary>
public class Pay {
  const int Limit = 1;
  int tries;
  public int Total { get; set; }
  [Obsolete]
  public void Charge() {
    void Inner() {}
    Run(new Card());
  }
  public static Pay operator +(Pay a, Pay b) => a;
}
"""
C = """#ifndef PAY
#define PAY
#define LIMIT 1
typedef struct card card;
struct card { int number; };
typedef struct { card *by; } pay;
int declared(struct card *);
/* Takes money. */
static char *charge(pay *p) {
  return run(check(p));
}
#endif
"""
CPP = """namespace shop {
constexpr int kLimit = 1;
class Pay {
  ~Pay() {}
  bool operator==(const Pay &) const { return true; }
  void declared();
};
// Takes money.
template <class T>
T &Box<T>::charge() {
  return run(new Card());
}
}
"""
SAMPLES = {
    "Pay.java": (
        JAVA,
        "class Pay 2-14, constant Pay.LIMIT 4-4, constant Pay.FLOOR 4-4, method Pay.Pay 6-6, method Pay.charge 7-11, "
        "method Pay.charge~2 12-12, interface Pay.Sink 13-13, method Pay.Sink.put 13-13",
    ),
    "pay.rs": (
        RUST,
        "constant LIMIT 1-1, struct Pay 2-4, method Pay.charge 6-9, interface Sink 11-11, method Sink.put 11-11, "
        "function works 12-12",
    ),
    "Pay.cs": (
        C_SHARP,
        "class Pay 2-13, constant Pay.Limit 4-4, property Pay.Total 6-6, method Pay.Charge 7-11, "
        "method Pay.operator+ 12-12",
    ),
    "pay.c": (C, "constant LIMIT 3-3, struct card 5-5, type pay 6-6, function charge 8-11"),
    "pay.h": (C, "constant LIMIT 3-3, struct card 5-5, type pay 6-6, function charge 8-11"),
    "pay.cpp": (
        CPP,
        "constant kLimit 2-2, class Pay 3-7, method Pay.~Pay 4-4, method Pay.operator== 5-5, method Box.charge 8-12",
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_symbols_are_read_with_their_comments_and_calls_count_as_unresolved(path, newline):
    text, expected = SAMPLES[path]
    result = extracted({path: text.replace("\n", newline)})
    assert [f"{s.kind} {s.name} {s.lines[0]}-{s.lines[1]}" for s in result.files[0].symbols] == expected.split(", ")
    assert (result.unparsed, result.references["unresolved"]) == ([], 2)


def test_a_method_belongs_to_its_type_or_else_to_its_file():
    files = {"a.rs": "impl Pay { fn charge() {} }\nstruct Pay;", "b.cpp": "void Pay::charge() {}"}
    assert edges(files, "has_method", "declares") == {
        "a.rs declares a.rs#Pay",
        "a.rs#Pay has_method a.rs#Pay.charge",
        "b.cpp declares b.cpp#Pay.charge",
    }


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_with_words_missing_is_still_valid(path):
    generator = random.Random(7)
    for _ in range(20):
        text = "a " + " ".join(word for word in SAMPLES[path][0].split(" ") if generator.random() < 0.8)
        assert [file.path for file in extracted({path: text}).files] == [path]
