//! Puts together the `Code` attribute of one probed method.

use super::Obstacle;
use super::assembler::Assembler;
use super::debug_info::DebugInfo;
use super::handlers::Handlers;
use super::layout::Layout;
use super::original::Original;
use super::probes::{Choice, EXTRA_STACK, Probes};
use super::stack_map::StackMap;
use crate::reader::Put;

/// The attribute's new body.
pub(super) fn rewrite(
    original: &Original<'_>,
    choice: Choice<'_>,
    asm: &mut Assembler<'_>,
) -> Result<Vec<u8>, Obstacle> {
    let probes = Probes::assemble(original, choice, asm)?;
    let layout = Layout::new(original, &probes)?;
    let handlers = Handlers::build(original, &layout, probes.locals, choice.calls, asm)?;
    let mut code = layout.write()?;
    code.extend_from_slice(&handlers.code);

    let mut out = Vec::new();
    out.put_u16(fit(original.code.attribute.max_stack + EXTRA_STACK)?);
    out.put_u16(fit(probes.max_locals)?);
    out.put_u32(fit(code.len())?.into());
    out.extend_from_slice(&code);
    out.put_u16(fit(handlers.table.len())?);
    for entry in &handlers.table {
        for value in [fit(entry.covers.start)?, fit(entry.covers.end)?, fit(entry.target)?, entry.catches] {
            out.put_u16(value);
        }
    }

    let mut attributes = DebugInfo { original, layout: &layout, handlers: &handlers }.attributes()?;
    if let Some(table) = StackMap::new(original, &layout, probes.locals).write(&handlers, &mut asm.constants)? {
        attributes.push((asm.constants.text(b"StackMapTable")?, table));
    }
    out.put_u16(fit(attributes.len())?);
    for (name, body) in attributes {
        out.put_u16(name);
        out.put_sized(&body);
    }
    Ok(out)
}

fn fit(value: usize) -> Result<u16, Obstacle> {
    u16::try_from(value).map_err(|_| Obstacle::CodeTooLarge)
}
