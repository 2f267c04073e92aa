//! Tests of the sequence monitor.
