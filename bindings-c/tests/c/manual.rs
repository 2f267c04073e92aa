//! The C example and the commands of docs/embedding.md, run as they are written.

use seqwatch_testkit::stdout_of;

use crate::installed::Installed;

/// The fenced block that follows `<!-- NAME -->`.
fn block(name: &str) -> &'static str {
    let page = include_str!("../../../docs/embedding.md");
    let fenced = page.split_once(&format!("<!-- {name} -->\n```")).unwrap().1;
    fenced.split_once('\n').unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_example_works_with_each_library() {
    let installed = Installed::new();
    installed.write("stack.ocl", block("stack.ocl"));
    installed.write("host.c", block("host.c"));
    let run = "./host || echo status $?";
    let expected = format!("{}status 1\n", block("output"));
    assert_eq!(stdout_of(&mut installed.shell(&format!("{}{run}", block("shared")))), expected);
    // The linked program must not need the shared library.
    assert_eq!(stdout_of(&mut installed.shell(&format!("{}rm lib/*.so*\n{run}", block("static")))), expected);
}

#[test]
fn the_header_is_cpp_too() {
    let installed = Installed::new();
    installed
        .write("a.cpp", "#include <seqwatch.h>\nint main() { return seqwatch_abi_version() != SEQWATCH_ABI_VERSION; }");
    stdout_of(
        &mut installed.shell("g++ -Wall -pedantic -Werror a.cpp $(pkg-config --cflags --libs seqwatch) && ./a.out"),
    );
}
