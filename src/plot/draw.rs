//! Lays a heat map out as pixels, with its axes and colour bar.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Tick, label};
use super::chart::{DrawResult, FONT, load_font};
use super::{HeatMap, MAP};
use crate::support::choice::Choice;

const SIZE: (u32, u32) = (1360, 1160);
const LEFT: i32 = 130;
const TOP: i32 = 70;
const BOTTOM: i32 = TOP + MAP as i32;
const RIGHT: i32 = LEFT + MAP as i32;
const BAR: (i32, i32) = (RIGHT + 36, RIGHT + 64);
const LABEL_SIZE: u32 = 20;
/// The width that a label has between the map and the title on its left.
const LABEL_ROOM: u32 = 76;
const UNREACHABLE: RGBColor = RGBColor(222, 222, 222);

type Canvas<'a> = DrawingArea<BitMapBackend<'a>, Shift>;

/// What long labels add to the picture.
struct Margins {
    left: u32,
    bottom: u32,
    /// Whether the targets' labels stand upright, because side by side they would touch.
    is_turned: bool,
}

impl Margins {
    fn of(HeatMap { sources, targets, .. }: &HeatMap) -> DrawResult<Self> {
        let widest = |ticks: &[Tick]| -> DrawResult<u32> {
            let font = FontDesc::from((FONT, LABEL_SIZE));
            ticks.iter().try_fold(0, |widest, (_, text)| Ok(font.box_size(text)?.0.max(widest)))
        };
        let width = widest(targets)?;
        let is_turned = targets
            .windows(2)
            .any(|two| (two[1].0 - two[0].0) * f64::from(MAP) < f64::from(width + 4));
        Ok(Self {
            left: widest(sources)?.saturating_sub(LABEL_ROOM),
            bottom: if is_turned { width.saturating_sub(LABEL_SIZE) } else { 0 },
            is_turned,
        })
    }
}

pub(super) fn png(heat_map: &HeatMap) -> DrawResult<Vec<u8>> {
    load_font()?;
    let margins = Margins::of(heat_map)?;
    let size = (SIZE.0 + margins.left, SIZE.1 + margins.bottom);
    let mut pixels = vec![0; (3 * size.0 * size.1) as usize];
    draw(heat_map, &margins, &BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area())?;
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(png)
}

fn draw(heat_map: &HeatMap, margins: &Margins, page: &Canvas) -> DrawResult<()> {
    let HeatMap { title, field, sources, targets, colours, decimals, values } = heat_map;
    let colour = |value: u64| {
        let (r, g, b) = colorous::VIRIDIS.eval_continuous(colours.share(value)).as_tuple();
        RGBColor(r, g, b)
    };
    page.fill(&WHITE)?;
    let canvas = &page.margin(0, 0, margins.left, 0);
    for (pixel, value) in (0..).zip(values) {
        let place = (LEFT + pixel % MAP as i32, TOP + pixel / MAP as i32);
        canvas.draw_pixel(place, &value.map_or(UNREACHABLE, colour))?;
    }
    for pixel in 0..MAP {
        let (y, colour) = (BOTTOM - 1 - pixel as i32, colour(colours.value_at(pixel, MAP)));
        canvas.draw(&PathElement::new([(BAR.0, y), (BAR.1, y)], colour))?;
    }
    for (left, right) in [(LEFT, RIGHT), (BAR.0, BAR.1)] {
        canvas.draw(&Rectangle::new([(left - 1, TOP - 1), (right, BOTTOM)], BLACK))?;
    }

    let along = |share: f64| (share * f64::from(MAP)) as i32;
    let [left, right] = [HPos::Right, HPos::Left].map(|end| anchored(end, VPos::Center));
    let below = match margins.is_turned {
        true => left.transform(FontTransform::Rotate270),
        false => anchored(HPos::Center, VPos::Top),
    };
    for (share, text) in targets {
        tick(canvas, (LEFT + along(*share), BOTTOM), (0, 7), text, &below)?;
    }
    for (share, text) in sources {
        tick(canvas, (LEFT - 1, BOTTOM - 1 - along(*share)), (-7, 0), text, &left)?;
    }
    for value in colours.ticks() {
        let y = BOTTOM - 1 - along(colours.share(value));
        tick(canvas, (BAR.1, y), (7, 0), &label(value, *decimals), &right)?;
    }

    let centred =
        |size: f64| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Center, VPos::Center));
    let title_size = (1900.0 / title.len() as f64).min(30.0);
    canvas.draw_text(title, &centred(title_size), ((LEFT + RIGHT) / 2, TOP / 2))?;
    let under_labels = BOTTOM + 62 + margins.bottom as i32;
    canvas.draw_text("K, the target", &centred(25.0), ((LEFT + RIGHT) / 2, under_labels))?;
    let upright = centred(25.0).transform(FontTransform::Rotate270);
    page.draw_text("N, the source", &upright, (22, (TOP + BOTTOM) / 2))?;
    canvas.draw_text(field.name(), &centred(22.0), ((BAR.0 + BAR.1) / 2 + 12, TOP - 24))?;
    if values.contains(&None) {
        let swatch = [(BAR.0, BOTTOM + 30), (BAR.1, BOTTOM + 54)];
        canvas.draw(&Rectangle::new(swatch, UNREACHABLE.filled()))?;
        tick(canvas, (BAR.1, BOTTOM + 42), (7, 0), "unreachable", &right)?;
    }
    Ok(canvas.present()?)
}

fn anchored(across: HPos, down: VPos) -> TextStyle<'static> {
    TextStyle::from((FONT, LABEL_SIZE)).pos(Pos::new(across, down))
}

fn tick(
    canvas: &Canvas,
    (x, y): (i32, i32),
    (dx, dy): (i32, i32),
    text: &str,
    style: &TextStyle,
) -> DrawResult<()> {
    canvas.draw(&PathElement::new([(x, y), (x + dx, y + dy)], BLACK))?;
    Ok(canvas.draw_text(text, style, (x + 2 * dx, y + 2 * dy))?)
}
