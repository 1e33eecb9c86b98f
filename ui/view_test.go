package ui

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

// dump lists every value that can be reached from v, with the path to it. Each pointer is followed once.
func dump(path string, v reflect.Value, followed map[uintptr]bool) (lines []string) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && !followed[v.Pointer()] {
			followed[v.Pointer()] = true
			return dump(path, v.Elem(), followed)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			lines = append(lines, dump(path+"."+v.Type().Field(i).Name, v.Field(i), followed)...)
		}
	case reflect.Slice:
		for i := range v.Len() {
			lines = append(lines, dump(fmt.Sprint(path, "/", i), v.Index(i), followed)...)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			lines = append(lines, dump(fmt.Sprint(path, "/", key), value, maps.Clone(followed))...)
		}
		slices.Sort(lines)
	// These lead out of the dashboard, to the backend and the context.
	case reflect.Interface, reflect.Func, reflect.Chan:
	default:
		return []string{fmt.Sprint(path, "=", v)}
	}
	return lines
}

func TestViewChangesNoState(t *testing.T) {
	for _, scene := range scenes {
		drive(t, scene.snapshot(), func(d *driver) {
			d.fake.refusal = scene.refusal
			// Scrolling past the end of a small screen leaves the most to settle.
			d.resize(50, 7)
			d.keys(scene.keys + " G J")
			before := dump("dashboard", reflect.ValueOf(d.dashboard), map[uintptr]bool{})
			first := d.View().Content
			after := dump("dashboard", reflect.ValueOf(d.dashboard), map[uintptr]bool{})
			if !slices.Equal(before, after) {
				changed := slices.DeleteFunc(after, func(line string) bool { return slices.Contains(before, line) })
				d.t.Errorf("in %s, View changed %s", scene.name, strings.Join(changed, "\n"))
			}
			if first == "" || d.View().Content != first {
				d.t.Errorf("in %s, View gave no screen or two different screens", scene.name)
			}
		})
	}
}

func TestAReadThatFindsNothingNewDrawsNothing(t *testing.T) {
	drive(t, three(), func(d *driver) {
		time.Sleep(time.Second)
		d.fake.captured = nil
		// Any drawing would show this label.
		d.options.Label = "redrawn"
		d.finish(d.fetch())
		if len(d.fake.captured) != 1 {
			d.t.Errorf("captured %v, want the selected pane", d.fake.captured)
		}
		d.misses("redrawn")
		d.send(paneMsg{d.panes["claude:ant"], paneRead{lines: []string{"news"}}})
		d.sees("redrawn")
	})
}

func TestAPasteGoesOnlyToTheFilter(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.send(tea.PasteMsg{Content: "x"})
		d.keys("/")
		d.send(tea.PasteMsg{Content: "bee"})
		d.lists("bee")
	})
}
