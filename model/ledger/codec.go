package ledger

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// codec reads and writes the ledger's file. A write changes one or two records of hundreds, so the codec remembers each
// record with its text, and works only on those that differ.
type codec struct{ entries map[string]*entry }

type entry struct {
	text   json.RawMessage
	record Record
	// ours is false for a text that was only read. It may hold a secret that its writer did not know, so it is not written again.
	ours bool
}

func decodeEntry(text json.RawMessage) (*entry, error) {
	var stored storedRecord
	err := json.Unmarshal(text, &stored)
	return &entry{text: text, record: stored.decode()}, err
}

// Decode implements history.Codec.
func (c *codec) Decode(content []byte) (_ Records, err error) {
	var texts map[string]json.RawMessage
	if err := json.Unmarshal(content, &texts); err != nil || texts == nil {
		return nil, err
	}
	records, entries := make(Records, len(texts)), make(map[string]*entry, len(texts))
	for id, text := range texts {
		if string(text) == "null" {
			continue
		}
		e := c.entries[id]
		if e == nil || !bytes.Equal(e.text, text) {
			if e, err = decodeEntry(text); err != nil {
				return nil, err
			}
		}
		records[id], entries[id] = e.record, e
	}
	c.entries = entries
	return records, nil
}

// Encode implements history.Codec. It joins the texts itself, since encoding/json would parse each of them again.
func (c *codec) Encode(records Records) (content []byte, stored Records, err error) {
	stored, entries, size := make(Records, len(records)), make(map[string]*entry, len(records)), len("{}\n")
	for id, r := range records {
		e := c.entries[id]
		if e == nil || !e.ours || !reflect.DeepEqual(&e.record, &r) {
			if e, err = encodeEntry(r); err != nil {
				return nil, nil, err
			}
		}
		stored[id], entries[id], size = e.record, e, size+len(id)+len(`"":,`)+len(e.text)
	}
	c.entries, content = entries, append(make([]byte, 0, size), '{')
	for i, id := range slices.Sorted(maps.Keys(entries)) {
		if i > 0 {
			content = append(content, ',')
		}
		key, _ := json.Marshal(id) // a string always has a JSON form
		content = append(append(append(content, key...), ':'), entries[id].text...)
	}
	return append(content, "}\n"...), stored, nil
}

func encodeEntry(r Record) (*entry, error) {
	text, err := json.Marshal(encode(r))
	if err != nil {
		return nil, err
	}
	e, err := decodeEntry(text)
	e.ours = true
	return e, err
}
