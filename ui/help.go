package ui

import "slices"

func helpLines(readOnly bool, cells int) []string {
	const columnWidth = 40
	keys := slices.DeleteFunc(bindings(), func(b binding) bool { return b.acts && readOnly })
	across := max(1, min(cells/columnWidth, 3))
	down := (len(keys) + across - 1) / across
	lines := append([]string{rule(bold.Render("Keys"), cells)}, make([]string, down)...)
	for i, b := range keys {
		lines[1+i%down] += fit(" "+bold.Render(fit(b.shown, 7))+b.help, columnWidth)
	}
	lines = append(lines, rule(bold.Render("Signs"), cells))
	for _, item := range legend {
		sign, style := glyph(item.sample)
		lines = append(lines, hang(" "+style.Render(sign)+" ", item.meaning, cells)...)
	}
	return lines
}
