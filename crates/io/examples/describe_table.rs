//! Says how a table is read, and what its columns become: `describe_table FILE [LABEL]`.

use hardcase_core::text::printable;
use hardcase_io::{Columns, Input, Table};

const SAMPLE: &str = "Trains\n\nrain;wind;delayed\nyes;3,5;TRUE\nno;0,5;false\nyes;1,5;true\n";

fn main() -> hardcase_io::Result<()> {
    let mut args = std::env::args().skip(1);
    let input = args.next().map_or_else(|| Input::from_bytes("a sample", SAMPLE), Input::open)?;
    let columns = Columns { label: args.next(), ..Columns::default() };
    let table = Table::read(input, &columns)?;

    println!("{}", table.reading());
    for (feature, coded) in table.features().iter().zip(table.coded()?) {
        let levels = coded.coding.names().join(" | ");
        println!("{}: {}", printable(feature.name()), printable(&levels));
    }
    Ok(())
}
