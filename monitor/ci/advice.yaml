# The words of a DRIVER message.

# The Verify: command for each tool that logs/tools.yaml does not describe, unless `driver.verify` gives one.
verify:
  pytest: pytest
  ruff: ruff check .
  mypy: mypy .
  tsc: npx tsc --noEmit
  eslint: npx eslint .
  jest: npx jest
  vitest: npx vitest run
  go build: go vet ./...
  go test: go test ./...
  cargo: cargo check --all-targets
  clippy: cargo clippy --all-targets -- -D warnings
  cargo test: cargo test
  cc: make

# The first whose `signs` are in "code: text" is the change. {name} is the first name that the log
# puts in quotes, or nothing.
changes:
  - signs: 'F401|imported (?:but|and) (?:unused|not used)|unused import'
    change: 'remove the unused import{name}'
  - signs: 'F841|TS6133|no-unused-vars|unused.variable|declared (?:but|and) not used'
    change: 'remove the unused variable{name}, or use it'
  - signs: '^format:'
    change: 'format this file with the project''s formatter'
  - signs: '^errcheck:'
    change: 'handle the error that this call returns'
  - signs: 'I001|unsorted-imports'
    change: 'sort the imports'
  - signs: 'E501|line-too-long|max-len'
    change: 'break the line so that it fits the limit'
  - signs: 'prefer-const'
    change: 'declare the variable{name} with const'
  - signs: 'eqeqeq'
    change: 'compare with === or !=='
  - signs: 'no-untyped-def|TS7006'
    change: 'add the missing type annotation'
  - signs: 'ModuleNotFound|LoadError|reportMissingImports|CS0246|package \S+ does not exist|ImportError|import-not-found|TS2307|E043[23]|Cannot find module|No such file or directory$|file not found'
    change: 'correct the import{name}, or add the dependency that provides it'
  - signs: 'undefined reference'
    change: 'define the symbol{name}, or link the file that does'
  - signs: 'F821|name-defined|reportUndefinedVariable|cannot find symbol|CS0103|NameError|ReferenceError|TS2304|TS2552|no-undef|E0425|undeclared|undefined:|not declared|implicit.function'
    change: 'define or import the name{name}, or correct its spelling'
  - signs: 'fixture .* not found'
    change: 'define the fixture{name}, or correct its spelling'
  - signs: 'union-attr|reportOptional|NullPointerException|NullReferenceException|TS1804[78]|TS253[12]|NoneType|of (?:undefined|null)|nil pointer|`None` value'
    change: 'handle the case where the value is missing before it is used'
  - signs: 'attr-defined|reportAttributeAccessIssue|CS1061|NoMethodError|AttributeError|TS2339|TS2551|E0599|E0609|no member'
    change: 'use a member that this type has, or add the missing one'
  - signs: 'call-arg|TS2554|E0061|(?:too (?:few|many)|not enough) arguments|required positional'
    change: 'pass the arguments that the function takes'
  - signs: 'arg-type|TS2345'
    change: 'pass an argument of the type that the function expects'
  - signs: 'return-value'
    change: 'return a value of the declared type, or correct the declaration'
  - signs: 'assignment|reportAssignmentType|CS0029|TS2322|E0308|cannot use|incompatible|conver(?:t|sion)'
    change: 'make the value''s type agree with the one that is expected'
  - signs: 'E0382|E0505'
    change: 'borrow or clone the value before it is moved'
  - signs: '(?i:syntax)|TS1\d{3}:|Parsing error|^expected'
    change: 'correct the syntax'
  - signs: 'KeyError|IndexError|out of (?:range|bounds)'
    change: 'check that the key or index exists before it is used'
  - signs: 'ZeroDivision|divide by zero'
    change: 'handle a divisor of zero'
  - signs: '^(?:Assertion\w*Error|ComparisonFailure|[Ff]ailed):'
    change: 'make this assertion hold by correcting the code that it tests; change the test only if its expectation is wrong'
  - signs: '^(?:\w*Error|\w*Exception|panic):'
    change: 'stop this line from failing: correct the value that reaches it, or handle that case'
