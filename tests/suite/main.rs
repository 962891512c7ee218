//! The tests that use the crate from outside, as a library and as two programs.

mod bench;
mod building;
mod classic;
mod commands;
mod damage;
mod datasets;
mod golden;
mod naive;
mod queries;
mod random_rules;
mod readme;
mod rules;
mod support;
