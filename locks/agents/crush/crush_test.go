package crush

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func TestCrushFindsASessionInItsProjectsDatabase(t *testing.T) {
	root, project := t.TempDir(), t.TempDir()
	agenttest.Put(t, filepath.Join(root, "projects.json"), `{"projects":[{"path":"`+project+`"}]}`)
	db, err := sql.Open("sqlite", agenttest.Put(t, filepath.Join(project, ".crush", "crush.db"), ""))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(`CREATE TABLE sessions (id, title, updated_at); INSERT INTO sessions VALUES ('` + agenttest.SomeID + `', 'Billing', 100)`)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	found := agents.New(Definition()).Find(root, agenttest.SomeID[:8], nil)
	if len(found) != 1 || found[0].SessionID != agenttest.SomeID || found[0].Cwd != project {
		t.Fatalf("found %+v", found)
	}
	if a := agents.New(Definition()).Describe(found[0], agents.Look{}).Activity; a.Name != "Billing" || a.LastWrite.Unix() != 101 {
		t.Errorf("described as %+v", a)
	}
}
