//! Monitoring blocks and effects.

use super::table;
use super::world::{bench, describe};
use crate::Halt;

/// The effects, the variables that the block declared, and why it halted. `¶` stands for a new line.
fn run(source: &str) -> String {
    let compiled = bench(&source.replace('¶', "\n"), |text, scope, unit| {
        let statements = crate::parse_statements(text, 64).map_err(|error| unit.diagnostics.push(error)).ok()?;
        crate::compile_block(&statements, scope, unit.reborrow())
    });
    compiled.map_or_else(
        |error| error,
        |mut bench| {
            bench.with_env(|mut env, block, slots| {
                let mut effects = Vec::new();
                let end = match env.execute(block, slots, &mut effects) {
                    Ok(()) => "done".into(),
                    Err(Halt::Assertion(_, explanation)) => explanation.label,
                    Err(Halt::Fault(fault)) => describe(&fault),
                };
                format!("{effects:?} {:?} {end}", slots[3..].iter().map(|value| env.show(value)).collect::<Vec<_>>())
            })
        },
    )
}

#[test]
fn statements_change_variables_and_report_the_rest() {
    let lines = r#"
        $sum := 0; for i in items do $sum := $sum + i.price endfor ==> [] ["8"] done
        let a = 1¶a := a + 1¶x := a¶if x > 1 then signal big else stop endif ==> [Signal("big")] ["2"] done
        if false then stop elseif true then notifyAll endif ==> [Notify { all: true }] [] done
        print 'count is', count, Set{'a'} ==> [Print("count is 2 Set{'a'}")] [] done
        assert open; assert count = 0; stop ==> [Held] [] 2 = 0 is false
        x := hidden; assert x > 0 ==> [] ["(not recorded)"] inconclusive: `hidden` was not recorded
        x := 1 / 0; stop ==> [] ["null"] invalid: `1 / 0` divides by zero
        x := 1 stop ==> error: expected `;` or a new line, found `stop`
        self := 1 ==> error: `self` cannot be assigned
        count = 1 ==> error: expected a statement, found `count`"#;
    table(lines, run);
}
