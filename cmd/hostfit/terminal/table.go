package terminal

import (
	"fmt"
	"slices"
)

const gutter = 3

// Table aligns rows in columns, as kubectl does. On a terminal the last column is wrapped.
type Table struct {
	// Indent is the number of spaces before each row.
	Indent int

	printer *Printer
	rows    [][]Span
}

// Table starts a table. Without headers it suits lists of names and values.
func (p *Printer) Table(headers ...string) *Table {
	t := &Table{printer: p}
	if len(headers) > 0 {
		row := make([]Span, len(headers))
		for i, header := range headers {
			row[i] = Faint.Of(header)
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// Row adds a row. A cell is a [Span], or any value that [fmt.Sprint] can show.
func (t *Table) Row(cells ...any) {
	row := make([]Span, len(cells))
	for i, cell := range cells {
		row[i], _ = cell.(Span)
		row[i].Text = fmt.Sprint(cell)
	}
	t.rows = append(t.rows, row)
}

// Flush prints the table.
func (t *Table) Flush() {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(cell.Text))
		}
	}
	for _, row := range t.rows {
		t.print(row, widths)
	}
	t.rows = nil
}

func (t *Table) print(row []Span, widths []int) {
	if len(row) == 0 {
		t.printer.Line()
		return
	}
	line, used := []Span{blank(t.Indent)}, t.Indent
	last := row[len(row)-1]
	for i, cell := range row[:len(row)-1] {
		line = append(line, cell, blank(widths[i]-Width(cell.Text)+gutter))
		used += widths[i] + gutter
	}
	for _, text := range t.printer.wrap(last.Text, used) {
		t.printer.Line(slices.Concat(line, []Span{last.Style.Of(text)})...)
		line = []Span{blank(used)}
	}
}
