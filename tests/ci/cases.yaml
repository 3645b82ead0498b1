# Small broken projects. `python -m tests.ci.make_logs` runs each command in each, and keeps its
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
java-compile:
  run: [javac -d out src/main/java/shop/Cart.java, mvn -B -o compile, gradle --offline compileJava]
  files:
    pom.xml: &pom |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
        <build><plugins>
          <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
          <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.6.2</version></plugin>
          <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
        </plugins></build>
      </project>
    build.gradle: &gradle |
      plugins { id 'java' }
      dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
    src/main/java/shop/Cart.java: |
      package shop;

      public class Cart {
          Integer old = new Integer(1);
          int total() { return shipping(); }  // HERE
      }
java-assert:
  run: [mvn -B -o test, gradle --offline test]
  files:
    pom.xml: *pom
    build.gradle: *gradle
    src/test/java/shop/CartTest.java: |
      package shop;

      public class CartTest {
          @org.junit.Test public void total() {
              org.junit.Assert.assertEquals(4, 1 + 2);  // HERE
          }
      }
java-throws:
  run: [mvn -B -o test -DtrimStackTrace=false]
  files:
    pom.xml: *pom
    src/main/java/shop/Cart.java: |
      package shop;

      public class Cart {
          static int count(String text) { return Integer.parseInt(text); }  // HERE
      }
    src/test/java/shop/CartTest.java: |
      package shop;

      public class CartTest {
          @org.junit.Test public void count() { Cart.count("x"); }
      }
playwright:
  run: [playwright test, playwright test --reporter=list --retries=1, playwright test --reporter=github]
  files:
    tests/cart.spec.js: |
      const { test, expect } = require('@playwright/test');

      test('is flaky', () => expect(test.info().retry >= 0).toBe(true));
      test('shows the total', async () => {
        expect('$3.00').toBe('$4.00');  // HERE
      });
pyright:
  run: [pyright]
  files:
    shop/cart.py: |
      1 + 1
      total: int = "none"  # HERE
unittest-assert:
  run: [python -m unittest, python -m unittest -v -b]
  files:
    test_cart.py: |
      import logging, unittest

      class Cart(unittest.TestCase):
          def test_logs(self):
              try:
                  int("x")
              except ValueError:
                  logging.exception("expected")

          def test_total(self):
              self.assertEqual(1 + 2, 4)  # HERE
unittest-throws:
  run: [python -m unittest]
  files:
    orders.py: "import json\n\ndef load(text):\n    return json.loads(text)  # HERE\n"
    test_orders.py: |
      import orders, unittest

      class Orders(unittest.TestCase):
          def test_load(self):
              orders.load("{")
biome-lint:
  run: [biome lint ., biome lint --colors=force ., biome lint --reporter=github .]
  files:
    src/cart.js: |
      const unused = 1;
      debugger; // HERE
biome-format:
  run: [biome format .]
  files:
    src/cart.js: "export const a = 1;\nexport const b = 2;\nexport const  c=3 // HERE\n"
prettier-style:
  run: [prettier --check ., prettier --check --color .]
  files:
    src/cart.js: "export const  c=3 // HERE\n"
prettier-syntax:
  run: [prettier --check .]
  files:
    src/cart.js: "export const a = 1;\nexport const = 3; // HERE\n"
golangci:
  run: [golangci-lint run]
  files:
    go.mod: "module example.com/shop\n\ngo 1.21\n"
    cart/cart.go: |
      package cart

      import "os"

      func Clear() {
      	os.Remove("cart") // HERE
      }
rspec-expect:
  run: [rspec, rspec --force-color --backtrace]
  files:
    spec/cart_spec.rb: |
      RSpec.describe "A cart" do
        it("is pending") { pending "later"; raise "no" }
        it "adds up" do
          expect(1 + 2).to eq(4) # HERE
        end
      end
rspec-throws:
  run: [rspec]
  files:
    lib/cart.rb: "def total(cart)\n  cart.sum # HERE\nend\n"
    spec/cart_spec.rb: |
      require "cart"
      RSpec.describe("A cart") { it("adds up") { total(nil) } }
rspec-load:
  run: [rspec]
  files:
    spec/cart_spec.rb: "\nrequire 'missing' # HERE\n"
dotnet-build:
  run: [dotnet build --source .]
  files:
    shop.csproj: &csproj |
      <Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
        <OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
      </PropertyGroup></Project>
    src/Cart.cs: |
      int unused = 1;
      System.Console.WriteLine(Shipping());  // HERE
dotnet-throws:
  run: [dotnet build --source . -o out && dotnet out/shop.dll]
  files:
    shop.csproj: *csproj
    src/Cart.cs: |
      static int Count(string text) => int.Parse(text);  // HERE
      Count("x");
ruby:  # babysit has no reader for it
  run: [ruby lib/cart.rb]
  files:
    lib/cart.rb: "puts 'starting'\nnil.sum # HERE\n"
