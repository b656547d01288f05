//! Says how a table is read, and what its columns become: `describe_table FILE [LABEL]`.

use hardcase_io::{Columns, Input, Table, printable};

const SAMPLE: &str = "Trains\n\nrain;wind;delayed\nyes;3,5;TRUE\nno;0,5;false\nyes;1,5;true\n";

fn main() -> hardcase_io::Result<()> {
    let mut args = std::env::args().skip(1);
    let input = args.next().map_or_else(|| Input::from_bytes("a sample", SAMPLE), Input::open)?;
    let columns = Columns { label: args.next(), ..Columns::default() };
    let data = Table::read(input, &columns)?.categorical()?;

    println!("{}", data.reading);
    for (column, name) in data.encoding.names().into_iter().enumerate() {
        let levels = data.encoding.levels(column).join(" | ");
        println!("{}: {}", printable(name), printable(&levels));
    }
    Ok(())
}
