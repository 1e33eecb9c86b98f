//go:build realagents

package realagents

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"agentwall/locks/agents/sqlite"
)

// longestText is the size up to which a file that is no JSON is recorded. A longer one is a log.
const longestText = 1024

// homeFiles lists the files under the home, but for agentwall's own.
func homeFiles() (paths []string) {
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path, "/agentwall/") {
			paths = append(paths, path)
		}
		return nil // a file may go while the agent runs
	})
	return paths
}

// filesThatMatter are those that a scan reads, as their access times show, and the locks, which it need not read.
func (b *box) filesThatMatter() []string {
	longAgo := time.Unix(1, 0)
	for _, path := range homeFiles() {
		_ = os.Chtimes(path, longAgo, time.Time{})
	}
	b.run("agentwall", "ls", "--json")
	return slices.DeleteFunc(homeFiles(), func(path string) bool {
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || strings.HasSuffix(path, "-wal") || strings.HasSuffix(path, "-shm") {
			return true
		}
		isLock := stat.Size == 0 && slices.Contains([]string{".lock", ".hold"}, filepath.Ext(path))
		return stat.Atim.Sec == longAgo.Unix() && !isLock
	})
}

// shapeOfFile reports false for a file that has gone, or that is a program or an archive.
func shapeOfFile(path string) (shape fileShape, ok bool) {
	info, err := os.Stat(path)
	if err != nil || info.Size() > 16<<20 {
		return shape, false
	}
	content, err := os.ReadFile(path)
	shape = fileShape{Name: strings.TrimPrefix(path, home+"/"), Time: info.ModTime().UTC()}
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	switch {
	case bytes.HasPrefix(content, []byte("SQLite format 3")):
		shape.Database, shape.Lines = true, shapeOfDatabase(path)
		if log, err := os.Stat(path + "-wal"); err == nil {
			shape.Time = log.ModTime().UTC()
		}
	case err != nil || bytes.Contains(content, []byte{0}):
		return shape, false
	case gjson.ValidBytes(content):
		shape.Lines = []string{shapeOfJSON(gjson.ParseBytes(content), 0)}
	case gjson.ValidBytes(firstLine) && gjson.ParseBytes(firstLine).IsObject():
		for line := range strings.Lines(string(content)) {
			shape.Lines = append(shape.Lines, shapeOfText(strings.TrimSpace(line)))
		}
	case len(content) > 0 && len(content) <= longestText && slices.Contains([]string{".yaml", ".lock", ".pid", ".project_root"}, filepath.Ext(path)):
		shape.Lines = strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	}
	return shape, true
}

// shapeOfDatabase has each table's column names, and then the rows. It leaves out the tables that only keep books.
func shapeOfDatabase(path string) (statements []string) {
	db, err := sqlite.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	var rows []string
	for _, table := range sqlite.Column(db, `select json_quote(name) from sqlite_schema where type = 'table' and name not like 'sqlite%'
		and name not like '%migration%' and name not like 'event%' and name not like '%fts%' and name not like 'log%'`) {
		var columns, values []string
		for _, column := range sqlite.Column(db, `select json_quote(name) from pragma_table_info(?)`, table.Str) {
			columns = append(columns, "`"+column.Str+"`")
			values = append(values, fmt.Sprintf("iif(typeof(`%s`) = 'blob', null, `%[1]s`)", column.Str))
		}
		statements = append(statements, fmt.Sprintf("create table `%s` (%s)", table.Str, strings.Join(columns, ",")))
		for _, row := range sqlite.Column(db, fmt.Sprintf("select json_array(%s) from `%s` limit 100", strings.Join(values, ","), table.Str)) {
			var literals []string
			for i, value := range row.Array() {
				literal := value.Raw
				if value.Type == gjson.String && secretName.MatchString(strings.Trim(columns[i], "`")) {
					literal = "'secret'"
				} else if value.Type == gjson.String {
					literal = "'" + strings.ReplaceAll(shapeOfText(value.Str), "'", "''") + "'"
				}
				literals = append(literals, literal)
			}
			rows = append(rows, fmt.Sprintf("insert into `%s` values (%s)", table.Str, strings.Join(literals, ",")))
		}
	}
	return append(statements, rows...)
}
