package config

import "testing"

func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"https://ntfy.example.org/a", "slack+http://example.org", "json+file://a/b", "a+b+https://c", " //a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, form, err := ParseURL(text)
		if err == nil && (address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || form == "") {
			t.Errorf("took %v in the form %q", address, form)
		}
	})
}
