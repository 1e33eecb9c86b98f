package ui

import "slices"

func (d *dashboard) helpLines() []string {
	const columnWidth = 40
	keys := slices.DeleteFunc(bindings(), func(b binding) bool { return b.acts && d.options.ReadOnly })
	across := max(1, min(d.width/columnWidth, 3))
	down := (len(keys) + across - 1) / across
	lines := append([]string{rule(bold.Render("Keys"), d.width)}, make([]string, down)...)
	for i, key := range keys {
		lines[1+i%down] += fit(" "+bold.Render(fit(key.shown, 7))+key.help, columnWidth)
	}
	lines = append(lines, rule(bold.Render("Signs"), d.width))
	for _, entry := range legend {
		sign, style := glyph(entry.sample)
		lines = append(lines, hang(" "+style.Render(sign)+" ", entry.meaning, d.width)...)
	}
	return append(lines, hang(" "+good.Bold(true).Render(finishedSign)+" ", "finished its work, and you have not looked yet", d.width)...)
}
