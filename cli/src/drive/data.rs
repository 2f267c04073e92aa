//! Inputs from a CSV file: a row for each, and a column for each parameter.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::domain::Domain;
use super::methods::{Call, Method, Parameter, is_of};

/// The rows, without blank lines and those that start with `#`.
pub fn rows(path: &Path) -> Result<Vec<(u64, Vec<String>)>> {
    let read = || -> Result<Vec<_>> {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder.has_headers(false).flexible(true).comment(Some(b'#')).from_path(path)?;
        let line = |row: &csv::StringRecord| row.position().map_or(0, csv::Position::line);
        let row = |row: csv::StringRecord| (line(&row), row.iter().map(String::from).collect());
        Ok(reader.records().map(|record| record.map(row)).collect::<Result<_, _>>()?)
    };
    let rows = read().with_context(|| format!("cannot read {} as CSV in UTF-8", path.display()))?;
    ensure!(!rows.is_empty(), "{} has no rows", path.display());
    Ok(rows)
}

/// Each row goes to the first method that it fits.
pub fn calls(path: &Path, rows: &[(u64, Vec<String>)], methods: &[Method]) -> Result<Vec<Call>> {
    let call = |(line, cells): &(u64, Vec<String>)| {
        let mut fault =
            format!("the row has {} cells, and there are {} parameters", cells.len(), methods[0].parameters.len());
        for (method, own) in methods.iter().enumerate().filter(|(_, it)| it.parameters.len() == cells.len()) {
            let values = own.parameters.iter().zip(cells).map(|(parameter, cell)| value(parameter, cell).ok_or(cell));
            match values.collect() {
                Ok(values) => return Ok(Call { method, values }),
                Err(cell) => fault = format!("{cell:?} is not a value of its parameter (a heading must start with #)"),
            }
        }
        bail!("{}:{line}: {fault}", path.display())
    };
    rows.iter().map(call).collect()
}

fn value(parameter: &Parameter, cell: &str) -> Option<explore::Literal> {
    let ty = parameter.ty.as_deref().unwrap_or_default();
    let whole = Domain::of_type(ty);
    parameter.domain.cell(cell).filter(|value| whole.is_none() || is_of(value, ty, whole.as_ref()))
}
