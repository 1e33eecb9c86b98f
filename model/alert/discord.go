package alert

import (
	"strings"

	"agentwall/model"
)

const (
	// discordRunes keeps a message within Discord's 2,000 characters even if every one is escaped.
	discordRunes = 990
	// suppressEmbeds keeps Discord from fetching a link in the text.
	suppressEmbeds = 1 << 2
)

type discordMessage struct {
	Content string `json:"content"`
	Flags   int    `json:"flags"`
	// Mentions with an empty list lets the text call nobody.
	Mentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

func discordMessageOf(event model.Event) discordMessage {
	text := []rune(title(event) + "\n" + body(event))
	if len(text) > discordRunes {
		text = append(text[:discordRunes], '…')
	}
	var content strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\*_~`|<>#-[]@:", r) {
			content.WriteByte('\\')
		}
		content.WriteRune(r)
	}
	return discordMessage{Content: content.String(), Flags: suppressEmbeds}
}
