//! The costs of all edges: which decimal mark they use, and the unit that holds them all.

use super::cost::{Exact, Mark, Spelling};
use crate::rows::Fault;
use crate::{Decimal, Error, Network, Result};

#[derive(Debug, Default)]
pub(super) struct Costs {
    all: Vec<Exact>,
    /// For each [`Mark`], whether some cost shows that it is the decimal mark.
    is_shown: [bool; 2],
    /// For each, the first cost in which it may mark thousands, after its place in the input.
    first_doubt: [Option<(u64, Exact)>; 2],
    /// Whether the input is of a kind that has decimal commas more often than points.
    pub may_have_commas: bool,
}

impl Costs {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// A loop is ignored, so its cost must not decide the unit.
    #[inline]
    pub fn push(&mut self, cost: Exact, place: u64, is_loop: bool) {
        match cost.spelling {
            Spelling::Plain => {}
            Spelling::Shows(mark) => self.is_shown[mark as usize] = true,
            Spelling::Doubtful(mark) => {
                self.first_doubt[mark as usize].get_or_insert((place, cost));
            }
        }
        self.all.push(if is_loop { Exact::new(0, 0, Spelling::Plain) } else { cost });
    }

    /// Reads each cost such as `1,234` as the other costs show, or gives the first that is in doubt.
    pub fn settle_marks(&mut self) -> Result<(), (u64, Fault)> {
        for (mark, other) in [(Mark::Point, Mark::Comma), (Mark::Comma, Mark::Point)] {
            let Some((place, first)) = self.first_doubt[mark as usize] else { continue };
            let is_usual = mark == Mark::Point && !self.may_have_commas;
            match (self.is_shown[mark as usize], self.is_shown[other as usize]) {
                (true, false) => {}
                (false, false) if is_usual => {}
                (false, true) => {
                    let is_grouped = |cost: &&mut Exact| cost.spelling == Spelling::Doubtful(mark);
                    self.all.iter_mut().filter(is_grouped).for_each(|it| *it = thousandfold(*it));
                }
                _ => {
                    let small = Decimal { units: first.digits.into(), places: first.places as u8 };
                    let reason = format!(
                        "the cost may be {small} or {}, and the other costs do not show which; \
                         write the digits alone, or add a 0 to the fraction",
                        thousandfold(first).digits
                    );
                    return Err((place, reason.into()));
                }
            }
        }
        Ok(())
    }

    /// Rounds the costs, and calls `make` with their fewest places and with each in those units.
    pub fn into_network(
        mut self,
        decimals: Option<u8>,
        make: impl Fn(u8, &[u64]) -> Result<Network>,
    ) -> Result<Network> {
        if let Some(decimals) = decimals {
            self.all.iter_mut().for_each(|cost| *cost = cost.rounded(decimals.into()));
        }
        let places = self.all.iter().map(|cost| cost.places).max().unwrap_or(0);
        if let Ok(places) = u8::try_from(places)
            && let Some(units) = self.units(places)
        {
            drop(self);
            return make(places, &units);
        }
        // Sums may need fewer places still than single costs do, and only the graph can tell.
        let fewer: Vec<u8> = (0..=u8::MAX).take(places as usize).collect();
        let fitting = fewer[..fewer.partition_point(|&it| self.units(it).is_some())].last();
        if let Some((&places, units)) = fitting.and_then(|it| Some((it, self.units(*it)?))) {
            make(places, &units)?;
        }
        Err(Error::CostsTooLarge { decimals: fitting.copied() })
    }

    fn units(&self, places: u8) -> Option<Vec<u64>> {
        self.all.iter().map(|cost| cost.rounded(places.into()).units(places.into())).collect()
    }
}

fn thousandfold(cost: Exact) -> Exact {
    Exact::new(cost.digits, 3 - i64::from(cost.places), Spelling::Plain)
}
