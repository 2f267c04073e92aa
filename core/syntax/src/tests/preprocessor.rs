//! PlantUML's includes, variables, conditions and macros.

use base::limits::Limits;
use base::source::Source;

use super::outline::{Folder, Read};

fn with_files(lines: &str, files: &[(&str, &str)]) -> Read {
    let mut limits = Limits::default();
    limits.set("expansion=100000").unwrap();
    Read::with(&Source::new("a.puml", format!("@startuml\n{lines}\n@enduml")), &mut Folder(files), &limits)
}

#[test]
fn variables_and_macros_replace_whole_words() {
    let read = Read::plantuml(
        "!define T Till\n!$n = 2 + 3 * (4 - 2)\n!$n ?= 0\n!define CALL(x, m=\"go\") a -> x : m##Now(=$n, =$other)\n\
         CALL(T)\nCALL(Ts, \"stop\")\n!undef T\nT -> b : 50% %upper(\"x\" + $n)\\n$n",
    );
    let expected = ["a -> Till: goNow(=8, =$other)", "a -> Ts: stopNow(=8, =$other)", "T -> b: 50% X8 8"];
    assert_eq!(read.outline(), expected);
}

#[test]
fn conditions_choose_lines_and_directives() {
    let read = Read::plantuml(
        "!$x = \"b\"\n!if $x == \"a\"\n' seqwatch: name A\n!if 1\n!else\n!endif\n!elseif %not(0) && $x != \"\"\n\
         ' seqwatch: name B\n!ifndef Y\na -> b\n!endif\n!else\nwrong\n!endif",
    );
    assert_eq!(read.outline(), ["a -> b"]);
    assert_eq!(read.diagrams[0].directives.iter().map(|text| text.as_str()).collect::<Vec<_>>(), ["name B"]);
}

#[test]
fn procedures_functions_and_loops_draw_where_they_are_called() {
    let read = Read::plantuml(
        "!function $twice($x) !return $x * 2\n!procedure $ask($to, $n = 1)\n!while $n > 0\na -> $to : m($twice($n))\n\
         !$n = $n - 1\n!endwhile\n!end procedure\n!$data = {\n\"to\": [\"b\", \"c\"] }\n!foreach $to in $data.to\n$ask($to)\n\
         !endfor\n$ask($n = 2, $to = $data.to[0])\n!definelong BAD\nwrong\n!enddefinelong\nBAD",
    );
    let error = "18: error: cannot read this line of a PlantUML sequence diagram";
    assert_eq!(read.outline(), ["a -> b: m(2)", "a -> c: m(2)", "a -> b: m(4)", "a -> b: m(2)", error]);
}

#[test]
fn a_file_or_a_part_of_it_is_included() {
    let files = [
        ("plain", "!define B b\na -> B : plain()"),
        ("two", "@startuml\na -> B : one()\n@enduml\n@startuml(id=Two)\n!startsub S\na -> B : two()\n!endsub\n@enduml"),
    ];
    let lines =
        "!include plain\n!include plain\n!include_many plain\n!include two\n!include two!Two\n!includesub two!S";
    let expected = ["plain", "plain", "one", "two", "two"].map(|name| format!("a -> b: {name}()"));
    assert_eq!(with_files(lines, &files).outline(), expected);
}

#[test]
fn what_cannot_be_included_is_named() {
    let lines = "!include <C4/C4>\n!include https://example.org/a\n!include gone\n!include x\n!theme plain\na -> b";
    let expected = [
        "2: note: this include is skipped: PlantUML's standard library is never read",
        "3: note: this include is skipped: a remote file is never read",
        "4: error: cannot include `gone`: there is no such file",
        "2: error: `x` includes itself",
    ];
    assert_eq!(with_files(lines, &[("x", "!include y"), ("y", "\n!include x")]).diagnostics, expected);
}

#[test]
fn every_fault_is_reported() {
    let read = Read::plantuml("!endif\n!$a = 1 / 0\n!$b = %getenv(\"X\")\n!$c = (\n!inclde x\n!assert 0\n!if 1");
    let expected = [
        "2: error: this `!endif` belongs to nothing that is open",
        "3: error: this divides by zero",
        "4: error: the function `%getenv` is not known",
        "5: error: cannot read this expression of the preprocessor",
        "6: error: cannot read this line of a PlantUML sequence diagram",
        "7: error: this assertion fails",
        "8: error: this is never closed with `!endif`",
    ];
    assert_eq!(read.diagnostics, expected);
}

#[test]
fn expansion_without_end_is_stopped() {
    let too_much = "error: includes, macros and loops come to more than 100000 bytes";
    let too_deep = "error: macros, conditions and includes are nested more than 64 deep";
    let doubling: String = (0..30).map(|n| format!("!define M{}(x) M{n}(x) M{n}(x)\n", n + 1)).collect();
    for (lines, refusal) in [
        ("!while 1\n!endwhile", too_much),
        ("!$s = \"x\"\n!while 1\n!$s = $s + $s\n!endwhile", too_much),
        (&format!("{doubling}M30(a)"), too_much),
        ("!procedure $p()\n$p()\n!endprocedure\n$p()", too_deep),
        (&format!("!$x = {}", "(".repeat(10_000)), too_deep),
    ] {
        let diagnostics = with_files(lines, &[]).diagnostics;
        assert!(diagnostics.len() == 1 && diagnostics[0].ends_with(refusal), "{lines}: {diagnostics:?}");
    }
}

#[test]
fn a_computed_colour_stands_where_a_colour_may() {
    for colour in [
        "%darken(\"red\", 20)",
        "%lighten(\"#123456\", 20)",
        "%reverse_color(\"red\")",
        "%reverse_hsluv_color(\"red\")",
        "%hsl_color(120, 100, 50)",
    ] {
        let read = Read::plantuml(&format!("!$c = {colour}\nstate A $c\nstate B {colour}\nA -[$c]-> B : m()"));
        assert_eq!(read.outline(), ["A -> B: m()"], "{colour}");
    }
}

#[test]
fn functions_on_numbers_text_and_json_give_what_plantuml_does() {
    let data = "!$l = [1, 2]\n!$o = {\"a\": {\"b\": 1}}\n!$p = {\"a\": {\"c\": 2}}\n\
                !procedure $say($x)\nsay $x\n!endprocedure\n";
    for (call, value) in [
        ("%eval(\"2 * (3 + 4)\")", "14"),
        ("%eval(\"%strlen('abc') + 1\")", "4"),
        ("%dec2hex(255)", "ff"),
        ("%dec2hex(-1)", "ffffffff"),
        ("%hex2dec(\"1F\") %hex2dec(\"z\")", "31 0"),
        ("%xor(1, 0, 1)%nxor(1, 0)%nand(1, 0)%nor(0, 0)", "0011"),
        ("%feature(\"theme\")%feature(\"x\")", "10"),
        ("%splitstr_regex(\"a1b22c3\", \"[0-9]+\")", "[\"a\",\"b\",\"c\"]"),
        ("%splitstr_regex(\",a,,b,,\", \",\")", "[\"\",\"a\",\"\",\"b\"]"),
        ("%splitstr_regex(\"ab\", \"\")", "[\"a\",\"b\"]"),
        ("%size(%str2json(\"[1, 2, 3]\"))", "3"),
        ("%strlen(%str2json(\"[1\"))", "0"),
        ("%get_json_type($o) %get_json_type($l) %get_json_type(1)", "object array number"),
        ("%json_add($l, 3) $l", "[1,2,3] [1,2]"),
        ("%json_remove($l, 0) %json_remove($l, 5)", "[2] [1,2]"),
        ("%json_set($l, 1, \"x\")", "[1,\"x\"]"),
        ("%json_merge($l, $l)", "[1,2,1,2]"),
        ("%json_set($o, $p)", "{\"a\":{\"b\":1,\"c\":2}}"),
        ("%json_merge($o, $p)", "{\"a\":{\"c\":2}}"),
        ("%get_json_keys(%json_remove(%json_add($o, \"z\", 1), \"a\"))", "[\"z\"]"),
        ("%retrieve_procedure(\"$say\", \"x\")", "say x"),
    ] {
        let read = Read::plantuml(&format!("{data}a -> b : is {call}"));
        assert_eq!(read.outline(), [format!("a -> b: is {value}")], "{call}");
    }
}

#[test]
fn a_function_that_cannot_finish_is_an_error() {
    for (lines, error) in [
        ("!$e = \"%eval($e)\"\n!$x = %eval($e)", "are nested more than"),
        ("!$x = %splitstr_regex(\"a\", \"(\")", "cannot use this regular expression"),
        ("!$x = []\n!while 1\n!$x = %json_add([], $x)\n!endwhile", "`%json_add` does not take these arguments"),
    ] {
        let found = Read::plantuml(&format!("{lines}\na -> b")).diagnostics;
        assert!(found[0].contains(error), "{found:?}");
    }
}
