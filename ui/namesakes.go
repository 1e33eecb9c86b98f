package ui

import (
	"path/filepath"
	"strconv"

	"agentwall/model"
	"agentwall/model/project"
)

// tagNamesakes gives a short tag, by Ref, to each row that has the name, project, host and user of another.
// Agents that have no title yet are all named after their folder.
func tagNamesakes(rows []model.Session) map[string]string {
	alike := map[[4]string][]*model.Session{}
	for i, row := range rows {
		look := [4]string{row.Name, project.Of(row).Root, row.Host, row.User}
		alike[look] = append(alike[look], &rows[i])
	}
	tags := map[string]string{}
	for _, namesakes := range alike {
		if len(namesakes) < 2 {
			continue
		}
		// The start of an id works as a target, but some agents start their ids with the time.
		for _, part := range []func(*model.Session) string{startOfID, endOfID, idWithoutAgent} {
			taken := map[string]bool{}
			for _, row := range namesakes {
				tags[row.Ref()], taken[part(row)] = " #"+part(row), true
			}
			if len(taken) == len(namesakes) {
				break
			}
		}
	}
	return tags
}

func idWithoutAgent(row *model.Session) string { return model.TrimAgent(row.ID, row.Agent) }

// startOfID is, for a row with no session id, its lock's folder or its pid.
func startOfID(row *model.Session) string {
	switch id := []rune(row.SessionID); {
	case len(id) > 0:
		return string(id[:min(len(id), model.MinPrefix)])
	case row.Lock:
		return filepath.Base(filepath.Dir(idWithoutAgent(row)))
	case len(row.Claims) > 0:
		return strconv.Itoa(row.Claims[0].PID)
	}
	return endOfID(row)
}

func endOfID(row *model.Session) string {
	id := []rune(row.ID)
	return string(id[max(0, len(id)-model.MinPrefix):])
}
