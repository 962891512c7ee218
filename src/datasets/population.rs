//! The pairs that a sample is drawn from, and how the drawn pairs are divided.

use super::balanced::Balanced;
use super::exclude::Excluded;
use super::mirror::MARGINS;
use super::searched::Searched;
use super::split::{Dealer, Split, SplitBy};
use super::trials::Trials;
use super::uniform::Uniform;
use super::{Pair, reverses};
use crate::error::Result;
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::{Table, Wanted};

/// The pairs that pass the filters, counted and ready to be drawn from.
pub(super) struct Population<'a> {
    pub table: &'a Table,
    pub method: Method<'a>,
    pub excluded: Excluded<'a>,
}

/// How the pairs are drawn.
pub(super) enum Method<'a> {
    Uniform(Uniform<'a>),
    Balanced(Box<Balanced<'a>>),
    Trials(Trials<'a>),
    Searched(Searched<'a>),
}

impl Population<'_> {
    /// The pairs in random order, except that those of a balanced sample are sorted by distance.
    pub fn draw(
        &self,
        count: u64,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let Self { table, method, excluded } = self;
        for margin in MARGINS {
            let pairs = match method {
                Method::Uniform(all) => all.draw(count, margin, excluded, random, progress)?,
                Method::Searched(all) => all.draw(count, margin, excluded, random, progress)?,
                Method::Trials(all) => all.draw(count, excluded, random, progress)?,
                Method::Balanced(all) => all.draw(count, margin, excluded, random, progress)?,
            };
            if pairs.len() as u64 == count {
                return Ok(pairs);
            }
        }
        Err(table.damaged("its answers differ from their mirror images".to_owned()))
    }

    /// Puts other pairs in the place of those whose reverse is among the `drawn` too.
    fn without_reverses(
        &self,
        drawn: Vec<Pair>,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let mut excluded = self.excluded.clone();
        reverses::replace_reverses(drawn, |kept, lost| {
            excluded.add(kept.to_vec())?;
            let count = lost.len() as u64;
            match &self.method {
                // A directed graph has no mirror images, and so needs no margin.
                Method::Uniform(all) => all.draw(count, 0, &excluded, random, progress),
                Method::Searched(all) => all.draw(count, 0, &excluded, random, progress),
                Method::Trials(all) => all.draw(count, &excluded, random, progress),
                Method::Balanced(all) => {
                    all.draw_at(&self.distances_of(lost)?, &excluded, random, progress)
                }
            }
        })
    }

    /// The `drawn` pairs at each distance if the sample is balanced, and else all of them as one.
    fn strata<'p>(&self, mut drawn: &'p [Pair]) -> Result<Vec<&'p [Pair]>> {
        if !matches!(self.method, Method::Balanced(_)) {
            return Ok(vec![drawn]);
        }
        let distances = self.distances_of(drawn)?;
        let lens = distances.chunk_by(|a, b| a == b).map(<[u64]>::len);
        Ok(lens.filter_map(|len| drawn.split_off(..len)).collect())
    }

    fn distances_of(&self, pairs: &[Pair]) -> Result<Vec<u64>> {
        let mut distances = Vec::with_capacity(pairs.len());
        self.table.for_each_batch(pairs, Wanted::DISTANCES, |_, cells| {
            distances.extend(cells.iter().map(|cell| cell.distance));
        })?;
        Ok(distances)
    }

    /// Deals the `drawn` pairs out to the parts of `split`.
    pub fn divide(
        &self,
        drawn: Vec<Pair>,
        split: &Split,
        by: SplitBy,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Pair>>> {
        let mut dealer = Dealer::new(split);
        if !reverses::are_linked(self.table) {
            dealer.deal_by(by, drawn, random);
        } else if by == SplitBy::Pair {
            reverses::deal_together(self.strata(&drawn)?.into_iter(), &mut dealer);
        } else {
            dealer.deal_by(by, self.without_reverses(drawn, random, progress)?, random);
        }
        dealer.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Build, Exclusion, Generator, LayoutChoice, Sample};

    #[test]
    fn trials_and_counting_draw_from_the_same_pairs() {
        let graph = Generator::Roads(6).generate(0).unwrap();
        let build = Build { graph: Some(graph), layout: LayoutChoice::Labels, ..Build::default() };
        let table = &build.in_memory(&()).unwrap();
        let left_out = (0, 7);
        let distance = |(n, k)| table.distance(n, k).unwrap().unwrap();
        let distances = distance(left_out)..=2 * distance(left_out);
        let all = (0..36).flat_map(|n| (n..36).map(move |k| (n, k)));
        let expected: Vec<Pair> =
            all.filter(|&pair| pair != left_out && distances.contains(&distance(pair))).collect();
        let count = expected.len() as u64;

        let exclude = vec![Exclusion::Pairs(vec![left_out])];
        let sample = Sample { seed: 1, exclude, ..Sample::default() };
        let window = table.window().unwrap().without_ways();
        let excluded = Excluded::read(&sample, &window, &distances, &()).unwrap();
        let trials = Trials::new(&window, &distances);
        let counted = Uniform::count(window, distances, count, &excluded, &()).unwrap();
        for method in [Method::Trials(trials), Method::Uniform(counted)] {
            let population = Population { table, method, excluded: excluded.clone() };
            let drawn = population.draw(count, &mut Random::new(1), &()).unwrap();
            let mut drawn = Vec::from_iter(drawn.into_iter().map(|(n, k)| (n.min(k), n.max(k))));
            drawn.sort_unstable();
            assert_eq!(drawn, expected);
        }
    }
}
