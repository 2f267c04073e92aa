//! What a C program gets for its mistakes, and for using one monitor from several threads.

use seqwatch_testkit::stdout_of;

use crate::installed::Installed;

#[test]
fn mistakes_get_a_status_and_a_message() {
    assert_eq!(stdout_of(&mut Installed::new().under_valgrind("misuse")), "done\n");
}
