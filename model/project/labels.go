package project

import (
	"path"
	"slices"
	"strings"

	"agentwall/model"
)

// Labels gives each project its name. Projects of one name also get the nearest folders that differ: "work/api", "play/api".
func Labels(projects []Project) map[Project]string {
	labels, byName := map[Project]string{}, map[string][]Project{}
	for _, p := range projects {
		if _, known := labels[p]; !known {
			labels[p], byName[p.Name()] = p.Name(), append(byName[p.Name()], p)
		}
	}
	for _, namesakes := range byName {
		if len(namesakes) > 1 {
			labelNamesakes(namesakes, labels)
		}
	}
	return labels
}

func labelNamesakes(namesakes []Project, labels map[Project]string) {
	deepest := 0
	for _, p := range namesakes {
		deepest = max(deepest, strings.Count(p.Root, "/"))
	}
	for level := 1; level < deepest; level++ {
		taken := map[string]bool{}
		for _, p := range namesakes {
			labels[p] = path.Join(p.folderAbove(level), p.Name())
			taken[labels[p]] = true
		}
		if len(taken) == len(namesakes) {
			return
		}
	}
	for _, p := range namesakes {
		labels[p] = p.Root
	}
}

// folderAbove is the name of the folder this many levels above the root, or "" beyond the top.
func (p Project) folderAbove(level int) string {
	names := strings.Split(p.Root, "/")
	slices.Reverse(names)
	return names[min(level, len(names)-1)]
}

// RowLabels has the labels of the projects on each host. One name on two hosts needs no more, as the host tells them apart.
type RowLabels map[string]map[Project]string

// LabelRows labels the projects of some rows.
func LabelRows(rows []model.Session) RowLabels {
	byHost := map[string][]Project{}
	for i := range rows {
		if p := Of(rows[i]); p.Root != "" {
			byHost[rows[i].Host] = append(byHost[rows[i].Host], p)
		}
	}
	labels := RowLabels{}
	for host, projects := range byHost {
		labels[host] = Labels(projects)
	}
	return labels
}

// Of is the label of a row's project, or "" for a row with no folder.
func (l RowLabels) Of(row model.Session) string { return l[row.Host][Of(row)] }
