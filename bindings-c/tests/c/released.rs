//! Programs of the first release, built against its header and run with today's library. `programs/released/` never changes.

use std::fs;

use seqwatch_testkit::stdout_of;

use crate::installed::Installed;

fn with_the_released_header() -> Installed {
    let installed = Installed::new();
    installed.write("include/seqwatch.h", include_str!("programs/released/seqwatch.h"));
    fs::create_dir(installed.path().join("released")).unwrap();
    installed
}

#[test]
fn the_example_finds_its_violation() {
    let installed = with_the_released_header();
    installed.write("stack.ocl", "context Stack::push(item: Integer)\n  post: size = size@pre + 1\n");
    let output = installed.under_valgrind("released/host").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1), "{text}{}", String::from_utf8_lossy(&output.stderr));
    assert!(text.contains("0 = 1 is false") && text.contains("1 check, 1 violation"), "{text}");
}

/// It also feeds arrays of the smaller events, and gets its own event back in a callback.
#[test]
fn mistakes_get_the_same_statuses_and_messages() {
    assert_eq!(stdout_of(&mut with_the_released_header().under_valgrind("released/misuse")), "done\n");
}
