//! Tests of the class-file crate, most of them on real JVMs.

#![cfg(test)]

mod behaviour;
mod class_path;
mod describe;
mod events;
mod handmade;
mod limits;
mod loops;
mod malformed;
mod program;
mod verify;
