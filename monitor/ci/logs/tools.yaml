# How each tool reports a failure. docs/steering.md explains the fields.
fragments:
  place: '(?P<path>(?:[A-Za-z]:)?[^\s:"''`<>|][^:"''`<>|]{0,300}?\.\w{1,8}):(?P<line>\d{1,7})'
  thrown: '(?P<text>(?:[\w$]+\.)*(?P<code>[\w$]*(?:Error|Exception|Failure))\b.*)'
  jvm: '\s+at (?:app//)?(?!(?:javax?|jdk|sun|kotlin|junit|org\.(?:junit|opentest4j|hamcrest|assertj|mockito|testng))\.)(?P<folder>(?:[a-z]\w*\.)*)[A-Z][\w$]*\.[^(]+\((?P<path>\w+\.\w+):(?P<line>\d+)\)'
  symbol: '(?:\[ERROR\]|Error:)? +(?P<text>symbol: .+)'
  clr: '\s+at .* in (?P<path>.+):line (?P<line>\d+)$'

tools:
  - tool: maven
    holds: '.java:['
    starts: '(?:\[ERROR\] |Error:  )(?P<path>\S.{0,300}?\.java):\[(?P<line>\d+)(?:,\d+)?\] (?:error: )?(?P<text>.+)'
    adds: '%{symbol}'
    verify: mvn -B test-compile
  - tool: maven
    holds: ' <<< '
    starts: '(?:\[ERROR\] |Error:  )?(?!Tests run:)(?P<test>\S.*?)(?: --)? +Time elapsed: .* <<< (?:FAILURE|ERROR)!$'
    next: '%{thrown}'
    frames: '%{jvm}'
    verify: mvn -B test
  - tool: gradle
    holds: ' FAILED'
    starts: '(?=.* > )(?P<test>\S.*) FAILED$'
    next: ' +(?P<text>(?:[\w$]+\.)*(?P<code>[\w$]+)) at %{place}'
    verify: ./gradlew test
  - tool: gradle  # with exceptionFormat 'full'
    holds: ' FAILED'
    starts: '(?=.* > )(?P<test>\S.*) FAILED$'
    next: ' +%{thrown}'
    frames: '%{jvm}'
  - tool: gradle
    holds: '.java:'
    starts: '%{place}: error: (?P<text>.+)'
    files: '\.java$'
    later: '^FAILURE: Build '
    adds: '%{symbol}'
  - tool: gradle
    holds: '.kt'
    starts: 'e: (?:file://)?%{place}:\d+:? (?P<text>.+)'
  - tool: javac
    holds: '.java:'
    starts: '%{place}: error: (?P<text>.+)'
    files: '\.java$'
    adds: '%{symbol}'

  - tool: playwright
    holds: ' › '
    starts: ' +\d+\) (?:\[.+?\] › )?\S+:\d+:\d+ › (?P<test>.+?)[ ─]*$'
    next: ' +(?:Error: )?(?P<text>(?:(?P<code>\w+Error)\b)?.+)'
    frames: ' +at (?:.*? \()?(?:file://)?%{place}:\d+\)?$'
    adds: ' +(?P<text>(?:Expected|Received)[\w ]*: .+)'
    until: ' +(?:\d+\) |Retry #|\d+ failed)'
    code: AssertionError
    verify: npx playwright test
  - tool: biome
    holds: ' ━'
    starts: '%{place}:\d+ (?:\S+/)?(?P<code>\w+) [ A-Z]*━'
    next: ' +[×✖] (?P<text>.+)'
    verify: npx biome check .
  - tool: biome
    holds: ' format ━'
    starts: '(?P<path>\S+) (?P<code>format) ━'
    next: ' +[×✖] (?P<text>.+)'
    later: '^ +(?P<line>\d+) +│ [-+] '
  - tool: prettier
    holds: '[error] '
    starts: '\[error\] (?P<path>\S+): (?P<text>(?P<code>SyntaxError): .*) \((?P<line>\d+):\d+\)'
    verify: npx prettier --check .
  - tool: prettier  # it names no line
    holds: '[warn] '
    starts: '\[warn\] (?P<path>\S+\.\w+)$'
    later: '^\[warn\] (?P<text>Code style issues found)'
    code: format

  - tool: pyright
    holds: ' - error: '
    starts: ' *%{place}:\d+ - error: (?P<text>.+?)(?: \((?P<code>report\w+)\))?$'
    verify: pyright
  - tool: unittest
    starts: '(?:FAIL|ERROR): (?P<test>\w+ \([\w.]+\))'
    frames: ' +File "(?P<path>[^"]+)", line (?P<line>\d+)'
    innermost: last
    later: '^%{thrown}'
    until: '={20}|Ran \d+ test|During handling of |The above exception '
    verify: python -m unittest
  - tool: golangci-lint
    holds: '.go:'
    starts: '%{place}(?::\d+)?: (?P<text>.+) \((?P<code>[a-z][a-z0-9]+)\)$'
    files: '\.go$'
    verify: golangci-lint run
  - tool: rspec
    starts: ' +\d+\) (?P<test>.+)|An error occurred (?:while loading|in a)'
    next: ' *(?:Failure/Error:|Got \d+ failures) *(?P<text>.*)'
    adds: ' *(?P<text>(?:expected|got)\b.+|(?P<code>[\w:]+Error):|(?:undefined|cannot) .+)'
    frames: ' *# (?P<path>\S+):(?P<line>\d+)'
    until: ' +\d+\) |Finished in '
    code: Failed
    verify: bundle exec rspec

  - tool: dotnet
    holds: ': error '
    starts: ' *(?:\d+>)?(?P<path>[^\s(][^(]{0,300}\.\w+)\((?P<line>\d+)[\d,]*\): error (?P<code>(?!TS)[A-Za-z]+\d+): (?P<text>.+?)(?: \[[^\]]+\])?$'
    verify: dotnet build
  - tool: dotnet
    holds: 'Unhandled exception'
    starts: 'Unhandled exception\. %{thrown}'
    frames: '%{clr}'
  - tool: dotnet test
    holds: ' Failed '
    starts: ' +Failed (?P<test>\S.*?) \[[^\]]+\]$'
    later: '^ {3}(?P<text>\S.*)'
    frames: '%{clr}'
    until: ' +(?:Failed|Passed) \S'
    code: Failed
    verify: dotnet test
