//! A file of each format and kind that uses much of its grammar, for the tests that hold for any input.

use super::{xmi, xmi_tools};

const SEQUENCE: &str = "\
' seqwatch: name Pay
actor User
participant \"till: Till\" as t <<position>> #red
[-> t ++ : pay(?x, ='a\\n\"é')
alt {x > 1}
  t ->> \"the bank\" ** : **new**(<b>..</b>)
  note over t, User : {x->size() = 2}
else
  ref over t : Other(x)
end
group neg
  t -[#blue]>x User & t : ~=ok
end
note left
  do: y := 1
end note
return =50%";

const STATE: &str = "\
' seqwatch: context Till
[*] --> Open : made
state \"is open\" as Open {
  [*] --> Idle
  Idle -down-> Busy : m(?x) [x > 1] / y := x\\ny := 2
  Busy --> [H*]
  --
  [*] --> Lit
}
state c <<choice>>
Open : {n >= 0}\\nentry / n := 0
Open --> c
c --> Open[H] : [else]
c --> ==bar==
==bar== --> [*]
note left of c : why";

const ACTIVITY: &str = "\
' seqwatch: context Till.m(?x)
|Till|
start
:a(
  =1);
if ({x}) then (no)
  fork
    :b();
  fork again
    (A)
    detach
  end fork
elseif (y) is (maybe) then
  stop
endif
|Bank|
while ({more}) is (yes)
  switch (s)
  case ({s = 1})
    break
  case (else)
    -> on;
  endswitch
  backward :c();
endwhile
repeat :d();
repeat while (again?) not (done)
(A)
end";

const LEGACY: &str = "\
(*) --> \"a()\" as A
if \"{x}\" as X then
  --> [yes] ===B===
else
  -left-> Wait a bit
endif
===B=== --> b
--> ===C===
===B=== --> ===C===
--> (*)";

const MACROS: &str = "\
!define CALL(x, m=\"go\") a -> x : m##Now()
!$data = {\"to\": [\"b\", \"c\"]}
!function $twice($x) !return $x * 2
!unquoted procedure $ask($to, $n = 1)
  !while $n > 0 && %strlen($to) != 9
    a -> $to : m($twice($n), %substr($to, 0, 1))
    !$n = $n - 1
  !endwhile
!endprocedure
!foreach $to in $data.to
  !ifdef CALL
    $ask($to)
  !else
  !endif
!endfor
/' block
'/ CALL($data.to[0])";

const MERMAID_SEQUENCE: &str = "\
---
title: T
---
%%{init: {}}%%
sequenceDiagram
participant a@{ \"type\": \"actor\" } as é: Till
box B
participant my-db
end
a->>+my-db: m(<br/>#lt;); par x
my-db--)-a: ?x
and
Note over a,my-db: {x}
end";

const MERMAID_STATE: &str = "\
stateDiagram-v2
[*] --> half-open:::red : m() [a > 1]
state \"The A\" as A {
  half-open --> x
  --
  [*] --> y
}
state c <<fork>>
c --> [*]
y : {x}
note left of y
  text
end note";

const FLOWCHART: &str = "\
flowchart TD
%% seqwatch: context A.m()
s([Start]) --> a[\"A.a(=x[1])\"] ==> q{\"{ok}\"}; q -- No --> e((End))
subgraph S [Some]
  q -.->|so| f@{ shape: fork, label: \"é\" } --> b(b) & c
end
b & c --> j@{shape: join} --> e";

/// Each with its file's name.
pub(super) fn all() -> Vec<(&'static str, String)> {
    let plantuml = [SEQUENCE, STATE, ACTIVITY, LEGACY, MACROS].map(|lines| format!("@startuml\n{lines}\n@enduml\n"));
    let page = format!("# T\n\n```mermaid\n{MERMAID_STATE}\n```\n\n> ```plantuml\n> a -> b : m()\n> ```\n");
    let models = [xmi::interaction(), xmi::machine(), xmi::activity(), xmi_tools::version_1(xmi_tools::ARGOUML)];
    let mut samples = vec![("a.md", page)];
    samples.extend(plantuml.map(|text| ("a.puml", text)));
    samples.extend([MERMAID_SEQUENCE, MERMAID_STATE, FLOWCHART].map(|text| ("a.mmd", text.into())));
    samples.extend(models.map(|text| ("a.uml", text)));
    samples
}
