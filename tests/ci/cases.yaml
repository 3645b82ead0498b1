# Small broken projects. `python -m tests.driver.make_logs` runs each command in each, and keeps its
# output in fixtures/ci. The line that a worker should be sent to says HERE.
pytest-assert:
  run: [pytest, pytest --color=yes --tb=short, pytest --tb=native -q, pytest --tb=line]
  files:
    tests/test_cart.py: |
      import warnings

      def test_fine():
          warnings.warn("old", DeprecationWarning)

      def test_total():
          print("cart.py:3: error: only a print")
          assert sum([1, 2]) == 4  # HERE
pytest-library:
  run: [pytest, pytest --tb=short]
  files:
    conftest.py: ""
    shop/orders.py: |
      import json

      def load(text):
          try:
              return json.loads(text)  # HERE
          except ValueError as error:
              raise RuntimeError("bad order") from error
    tests/test_orders.py: |
      from shop.orders import load

      class TestLoad:
          def test_it(self):
              assert load("{") == {}
pytest-import:
  run: [pytest]
  files:
    conftest.py: ""
    shop/tax.py: "import os\nimport taxlib  # HERE\n"
    tests/test_tax.py: "import shop.tax\n"
pytest-syntax:
  run: [pytest]
  files:
    conftest.py: ""
    shop/tax.py: "rate = 1\ndef tax(:  # HERE\n    pass\n"
    tests/test_tax.py: "import shop.tax\n"
pytest-fixture:
  run: [pytest]
  files:
    tests/test_db.py: "\ndef test_db(database):  # HERE\n    assert database\n"
pytest-raises:
  run: [pytest]
  files:
    tests/test_x.py: |
      import pytest

      @pytest.mark.parametrize("n", [1])
      def test_raises(n):
          with pytest.raises(ValueError):  # HERE
              int(n)
ruff:
  run:
    - ruff check --select F .
    - ruff check --select F --output-format concise .
    - ruff check --select F --output-format github .
    - ruff check --select F --output-format grouped .
    - ruff check --select F --preview .
  files:
    shop/cart.py: "import sys\nimport os  # HERE\n\nprint(sys.argv)\n"
ruff-syntax:
  run: [ruff check .]
  files:
    shop/cart.py: "x = 1\ny = = 2  # HERE\n"
mypy:
  run: [mypy shop, mypy --pretty --show-column-numbers --show-error-context shop]
  files:
    shop/cart.py: |
      def total(price: int) -> int:
          return price

      reveal_type(total)
      total("3")  # HERE
tsc:
  run: [tsc --noEmit src/cart.ts, tsc --noEmit --pretty src/cart.ts]
  files:
    src/cart.ts: "export const a = 1;\nexport const total: number = 'x'; // HERE\n"
eslint:
  run: [eslint src, eslint --color src]
  files:
    eslint.config.js: "module.exports = [{rules: {'no-console': 'warn', 'prefer-const': 'error'}}];"
    src/a.js: "console.log(1);\n"
    src/cart.js: "console.log(1);\nlet total = 0; // HERE\nexport { total };\n"
eslint-warnings:
  run: [eslint --max-warnings 0 src]
  files:
    eslint.config.js: "module.exports = [{rules: {'no-console': 'warn'}}];"
    src/a.js: "\nconsole.log(1); // HERE\n"
jest-expect:
  run: [jest, jest --colors --verbose]
  files:
    package.json: "{}"
    test/a.test.js: "test('logs', () => { console.error(new Error('noise')); });\n"
    test/cart.test.js: |
      describe('cart', () => {
        test('adds', () => {
          expect(1 + 2).toBe(4); // HERE
        });
      });
jest-throws:
  run: [jest]
  files:
    package.json: "{}"
    node_modules/money/index.js: "exports.cents = (x) => x.amount * 100;\n"
    src/cart.js: "const { cents } = require('money');\nexports.total = (c) => cents(c.price); // HERE\n"
    test/cart.test.js: "test('total', () => { require('../src/cart').total({}); });\n"
jest-syntax:
  run: [jest]
  files:
    package.json: "{}"
    src/cart.js: "const a = 1;\nconst = 2; // HERE\n"
    test/cart.test.js: "require('../src/cart');\ntest('a', () => {});\n"
vitest-expect:
  run: [vitest run --globals]
  files:
    test/cart.test.ts: "test('adds', () => {\n  expect(1 + 2).toBe(4); // HERE\n});\n"
vitest-throws:
  run: [vitest run --globals]
  files:
    src/cart.ts: "export function total(c: any) {\n  return c.items.length; // HERE\n}\n"
    test/cart.test.ts: "import { total } from '../src/cart';\ntest('a', () => { total({}); });\ntest('b', () => { total({}); });\n"
go-build:
  run: [go build ./..., go vet ./..., go test ./...]
  files:
    go.mod: "module example.com/shop\n\ngo 1.19\n"
    internal/cart/cart.go: "package cart\n\nfunc Total() int {\n\treturn price // HERE\n}\n"
go-test:
  run: [go test ./..., go test -v ./...]
  files:
    go.mod: "module example.com/shop\n\ngo 1.19\n"
    tax/cart_test.go: "package tax\n"
    cart/cart_test.go: |
      package cart

      import "testing"

      func TestFine(t *testing.T) { t.Log("got here") }

      func TestTotal(t *testing.T) {
      	t.Run("two", func(t *testing.T) {
      		t.Log("starting")
      		t.Errorf("Total() = %d, want %d", 3, 4) // HERE
      	})
      }
go-panic:
  run: [go test ./...]
  files:
    go.mod: "module example.com/shop\n\ngo 1.19\n"
    cart/cart.go: "package cart\n\nfunc First(a []int) int {\n\treturn a[0] // HERE\n}\n"
    cart/cart_test.go: "package cart\n\nimport \"testing\"\n\nfunc TestFirst(t *testing.T) { First(nil) }\n"
cargo-build:
  run: [cargo build, cargo build --color always, cargo build --message-format short]
  files:
    Cargo.toml: &crate "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
    src/main.rs: "use std::fs;\nfn main() {\n    let total: u32 = \"3\"; // HERE\n}\n"
cargo-clippy:
  run: [cargo clippy -- -D warnings]
  files:
    Cargo.toml: *crate
    src/lib.rs: "pub fn one() -> u32 {\n    return 1; // HERE\n}\n"
cargo-test:
  run: [cargo test, RUST_BACKTRACE=1 cargo test]
  files:
    Cargo.toml: *crate
    src/lib.rs: |
      use std::fs;
      #[test]
      #[should_panic]
      fn a_expected() { panic!("fine") }
      #[test]
      fn total() {
          assert_eq!(1 + 2, 4); // HERE
      }
c:
  run: [gcc -Wall -c src/cart.c, gcc -Wall -fdiagnostics-color=always -c src/cart.c, clang -Wall -fcolor-diagnostics -c src/cart.c]
  files:
    src/cart.c: "int a(void) { int unused; return 0; }\nint total(void) {\n  return price; // HERE\n}\n"
c-header:
  run: [mkdir build && cd build && gcc -c ../src/cart.c, clang -c src/cart.c]
  files:
    src/cart.h: "\n#include <money.h> // HERE\n"
    src/cart.c: "#include \"cart.h\"\n"
c-link:
  run: [gcc -g src/cart.c]
  files:
    src/cart.c: "int price(void);\nint main(void) {\n  return price(); // HERE\n}\n"
cpp-template:
  run: [g++ -c src/cart.cpp, clang++ -c src/cart.cpp]
  files:
    src/cart.cpp: |
      #include <algorithm>
      #include <vector>
      struct Item {};
      void order(std::vector<Item> &items) {
        std::sort(items.begin(), items.end()); // HERE
      }
