//! The Rust driver. With `BLESS=1` it writes each report that has changed, and shows it for review.

#![cfg(test)]

use std::error::Error;
use std::sync::Arc;
use std::{env, fs};

use seqwatch_conformance::{Case, check_all};
use seqwatch_core::report::{Cause, Style};
use seqwatch_core::trace::{Decoder, Encoder, Encoding, Record, Replay};
use seqwatch_core::{CallId, Event, Program, Report, Source};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn compile(case: &Case) -> Outcome<Arc<Program>> {
    let mut sources = Vec::new();
    for spec in &case.specs {
        sources.push(Source::new(spec.file_name().unwrap_or_default().to_string_lossy(), fs::read(spec)?));
    }
    let program = Program::compile(&sources);
    if program.has_errors() {
        return Err(program.report().diagnostics.iter().map(|d| d.render(Style::Plain)).collect::<String>().into());
    }
    Ok(Arc::new(program))
}

fn replay(program: &Arc<Program>, trace: &[u8]) -> Outcome<Report> {
    let mut replay = Replay::new(program.clone());
    replay.feed(trace)?;
    Ok(replay.finish()?)
}

fn records(trace: &[u8]) -> Outcome<Vec<Record>> {
    let mut decoder = Decoder::default();
    decoder.push(trace);
    decoder.close();
    Ok(std::iter::from_fn(|| decoder.next_record().transpose()).collect::<Result<_, _>>()?)
}

fn convert(trace: &[u8], encoding: Encoding) -> Outcome<Vec<u8>> {
    let mut encoder = Encoder::new(encoding);
    for record in records(trace)? {
        encoder.push(&record)?;
    }
    encoder.flush();
    Ok(encoder.take())
}

/// Gives an id to each call that has none. Its end names none, and so still finds it as its thread's latest.
fn with_ids(mut records: Vec<Record>) -> Vec<Record> {
    // A call with an id cannot suspend.
    if records.iter().any(|it| matches!(it, Record::Event(moment) if matches!(moment.event(), Event::Suspend { .. }))) {
        return records;
    }
    for (id, record) in (1 << 32..).zip(&mut records) {
        if let Record::Event(moment) = record
            && matches!(moment.event(), Event::Call(_))
        {
            moment.call.get_or_insert(CallId(id));
        }
    }
    records
}

fn bless(case: &Case, report: &Report) -> Outcome<()> {
    if fs::read_to_string(&case.expected).ok() != Some(report.to_json()) {
        fs::write(&case.expected, report.to_json())?;
        println!("──── {}", case.name);
        report.violations.iter().for_each(|violation| print!("{}", violation.render(Style::Plain)));
        let others = report.diagnostics.iter().filter(|diagnostic| diagnostic.cause != Cause::Inconclusive);
        others.for_each(|diagnostic| print!("{}", diagnostic.render(Style::Plain)));
        print!("{}", report.render_summary(Style::Plain));
    }
    Ok(())
}

fn drive(case: &Case) -> Outcome<String> {
    let (program, trace) = (compile(case)?, fs::read(&case.trace)?);
    let report = replay(&program, &trace)?;
    if env::var_os("BLESS").is_some() {
        bless(case, &report)?;
    }
    let binary = convert(&trace, Encoding::Binary)?;
    if replay(&program, &binary)? != report || replay(&program, &convert(&binary, Encoding::JsonLines)?)? != report {
        return Err("the report changes when the trace is converted".into());
    }
    for (records, how) in [(records(&trace)?, "as records"), (with_ids(records(&trace)?), "with an id for each call")] {
        let mut by_record = Replay::new(program.clone());
        records.iter().try_for_each(|record| by_record.feed_record(record))?;
        if by_record.finish()? != report {
            return Err(format!("the report changes when the trace is given {how}").into());
        }
    }
    // Each line goes to a clone of the replay so far, and the original goes on too, to show that they share no state.
    let mut current = Replay::new(program);
    for line in trace.split_inclusive(|&byte| byte == b'\n') {
        let mut next = current.clone();
        next.feed(line)?;
        current.feed(line)?;
        current = next;
    }
    if current.finish()? != report {
        return Err("the report changes when the replay is cloned".into());
    }
    Ok(report.to_json())
}

#[test]
fn every_case_gives_its_expected_report() {
    check_all(|case| drive(case).map_err(|error| error.to_string()));
}
