//! The tests that use the crate from outside, as a library and as two programs.
//!
//! The programs are run through `sh`, so the tests that run them are for Unix only.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

#[cfg(unix)]
mod aggregates;
#[cfg(unix)]
mod answers;
#[cfg(unix)]
mod bench;
#[cfg(unix)]
mod building;
mod classic;
#[cfg(unix)]
mod commands;
mod damage;
mod datasets;
#[cfg(unix)]
mod defaults;
#[cfg(unix)]
mod first_builds;
mod golden;
#[cfg(unix)]
mod graph_files;
mod graphs;
#[cfg(unix)]
mod imports;
mod labels;
mod landmarks;
#[cfg(unix)]
mod loads;
#[cfg(unix)]
mod manual;
mod memory;
mod naive;
#[cfg(unix)]
mod names;
#[cfg(unix)]
mod near;
#[cfg(unix)]
mod parts;
#[cfg(unix)]
mod queries;
#[cfg(unix)]
mod questions;
mod random_rules;
#[cfg(unix)]
mod routes;
mod rules;
#[cfg(unix)]
mod searches;
mod second_cost;
mod stopping;
mod support;
