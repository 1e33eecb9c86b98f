package units

import "testing"

func FuzzParseSpan(f *testing.F) {
	for _, seed := range []string{"90m", " 1.5d ", "106752d", "-2d", "1h2d", "d", "0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		span, err := ParseSpan(text)
		if again, _ := ParseSpan(span.String()); span < 0 || again != span || err != nil && span != 0 {
			t.Errorf("got %v (%v), which reads back as %v", span, err, again)
		}
	})
}
