package locks

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"agentwall/proc"

	"github.com/tidwall/gjson"
)

const emptyFlaw = "the file is empty, and may be about to be written"

// JSON parses a claim's content as a JSON object, or says why it is none.
func JSON(c Content) (doc gjson.Result, flaw string) {
	text := strings.TrimSpace(c.Text())
	if text == "" {
		return doc, emptyFlaw
	}
	if !json.Valid([]byte(text)) {
		return doc, "the file is not valid JSON" + brokenAt(c.Text())
	}
	if doc = gjson.Parse(text); !doc.IsObject() {
		return gjson.Result{}, "the file is JSON, but not an object"
	}
	return doc, ""
}

// brokenAt names the line of a syntax error. The decoder's own words would quote the file.
func brokenAt(text string) string {
	broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &struct{}{}))
	if !ok {
		return ""
	}
	return ", at line " + strconv.Itoa(1+strings.Count(text[:max(0, broken.Offset-1)], "\n"))
}

// JSONClaim starts a claim from a JSON object with its pid at the given key.
func JSONClaim(c Content, key string) (Claim, gjson.Result) {
	doc, flaw := JSON(c)
	if flaw != "" {
		return Claim{Flaw: flaw}, doc
	}
	// Parsers disagree on which of two equal keys counts.
	count := 0
	for name := range doc.ForEach {
		if name.Str == key {
			count++
		}
	}
	if count > 1 {
		return Claim{Flaw: "the file has more than one " + key}, doc
	}
	return PIDClaim(doc.Get(key)), doc
}

// PIDClaim starts a claim from a JSON number, or from one in quotes.
func PIDClaim(value gjson.Result) Claim {
	switch value.Type {
	case gjson.Number:
		// To JSON, 42.0 is 42.
		return TextClaim(strings.TrimSuffix(value.Raw, ".0"))
	case gjson.String:
		return TextClaim(value.Str)
	default:
		return Claim{Flaw: "the file names no pid"}
	}
}

// TextClaim starts a claim from a pid as text.
func TextClaim(text string) Claim {
	text = strings.TrimSpace(text)
	if n := len(text); n > 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		text = text[1 : n-1]
	}
	if text == "" {
		return Claim{Flaw: emptyFlaw}
	}
	pid, err := proc.ParsePID(text)
	if err != nil {
		return Claim{Flaw: err.Error()}
	}
	return Claim{PID: pid}
}

// zonedLayouts all carry a zone. A time without one could be hours off, and the mtime serves better.
var zonedLayouts = []string{
	time.RFC3339Nano, "2006-01-02 15:04:05.999999999Z07:00", "2006-01-02T15:04:05.999999999Z0700",
	"2006-01-02 15:04:05.999999999Z0700", "2006-01-02 15:04:05.999999999 Z0700", "2006-01-02 15:04:05.999999999 UTC",
	time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT",
}

// Time reads a date with its zone, or seconds, milliseconds, microseconds or
// nanoseconds since 1970. Anything else gives the zero time.
func Time(value gjson.Result) time.Time {
	text := strings.TrimSpace(value.String())
	if text == "" {
		return time.Time{}
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		// Only the years 2001 to 2286 have ten digits of seconds, which tells the unit.
		for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
			if seconds := number / perSecond; seconds >= 1e9 && seconds < 1e10 {
				return time.UnixMicro(int64(number * (1e6 / perSecond)))
			}
		}
		return time.Time{}
	}
	for _, layout := range zonedLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

// StartOf reads a recorded start: ticks, or the clock text of ps, taken as UTC.
func StartOf(value gjson.Result) Start {
	text := strings.Join(strings.Fields(value.String()), " ")
	if text == "" {
		return Start{}
	}
	// Ticks stay below this for 3,000 years of uptime; Windows times and epoch microseconds do not.
	const maxTicks = 1e13
	if ticks, err := strconv.ParseUint(text, 10, 64); err == nil && ticks < maxTicks {
		return Start{Kind: StartTicks, Value: ticks}
	}
	if t, err := time.Parse("Mon Jan 2 15:04:05 2006", text); err == nil && t.Unix() > 0 {
		return Start{Kind: StartClock, Value: uint64(t.Unix())}
	}
	return Start{Kind: StartUnknown}
}

// Domain reads where a pid holds: "linux:MACHINE:pid:[NAMESPACE]", "darwin", "win32:…".
func Domain(text string) Origin {
	system, rest, _ := strings.Cut(text, ":")
	if system == "win32" {
		system = "windows"
	}
	if system != "linux" || rest == "" {
		return Origin{OS: system}
	}
	machine, inode, _ := strings.Cut(rest, ":pid:")
	namespace, err := strconv.ParseUint(strings.Trim(inode, "[]"), 10, 64)
	if err != nil {
		return Origin{OS: "linux, in an unknown pid namespace"}
	}
	return Origin{OS: system, MachineID: machine, Namespace: namespace}
}
