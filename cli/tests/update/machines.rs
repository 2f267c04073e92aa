//! Updates of state machines.

use super::{changed, update};

const DOOR: &str = "
class Door {
    enum Position { SHUT, OPEN, LOCKED }
    Position position = Position.SHUT;
    void open() { position = Position.OPEN; }
    void close() { position = Position.SHUT; }
    void lock(int code) { position = Position.LOCKED; }
}
public class Main {
    public static void main(String[] args) {
        Door door = new Door();
        door.open();
        door.close();
        door.lock(7);
    }
}";

const MACHINE: &str = "@startuml
' seqwatch: context Door
[*] --> Shut
Shut --> Open : open()
Open --> Shut : close()
Shut --> Locked : lock(code)
@enduml
";

/// The machine after an update that ends with this status.
#[track_caller]
fn updated(machine: &str, changes: &[(&str, &str)], status: i32) -> String {
    let project = changed(DOOR, changes);
    project.write("docs/door.puml", machine);
    update(&project).exits(status);
    project.read("docs/door.puml")
}

#[test]
fn a_trigger_and_a_class_follow_their_new_names() {
    let shut = [("void close", "void shut"), ("door.close", "door.shut")];
    assert_eq!(updated(MACHINE, &shut, 0), MACHINE.replace("close()", "shut()"));
    let gate = [("class Door", "class Gate"), ("Door door = new Door", "Gate door = new Gate")];
    assert_eq!(updated(MACHINE, &gate, 0), MACHINE.replace("Door", "Gate"));
}

#[test]
fn a_call_or_a_change_that_is_not_drawn_gets_a_transition() {
    let early = [("door.close();", "")];
    let with = |machine: &str, line: &str| machine.replace("close()\n", &format!("close()\n{line}\n"));
    assert_eq!(updated(MACHINE, &early, 0), with(MACHINE, "Open --> Locked : lock(..)"));
    let of_field = MACHINE.replace("[*]", "' seqwatch: state-is position\n[*]").replace("lock(code)", "lock");
    assert_eq!(updated(&of_field, &early, 0), with(&of_field, "Open --> Locked"));
}

#[test]
fn no_transition_lets_through_what_a_guard_refuses() {
    let guarded = MACHINE.replace("lock(code)", "lock(?code) [code > 9]");
    assert_eq!(updated(&guarded, &[], 1), guarded);
    assert_eq!(updated(&guarded, &[("door.close();", "")], 1), guarded);
}

#[test]
fn a_new_constant_gets_a_state_and_a_renamed_one_does_not() {
    let machine = MACHINE.replace("[*]", "' seqwatch: state-is position\n[*]").replace("lock(code)", "lock");
    let jams = [
        ("LOCKED }", "LOCKED, STUCK_FAST }"),
        ("door.lock(7);", "door.lock(7); door.position = Door.Position.STUCK_FAST;"),
    ];
    assert_eq!(updated(&machine, &jams, 0), machine.replace("@enduml", "Locked --> StuckFast\n@enduml"));
    assert_eq!(updated(&machine, &[("LOCKED }", "BOLTED }"), ("Position.LOCKED", "Position.BOLTED")], 1), machine);
}
