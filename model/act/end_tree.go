package act

// This file is the killer for package run, whose process tree is no session's.

import (
	"context"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/tree"
)

// TreeFinder lists the members of a process tree in a scan, and the spared processes at which the tree ends.
type TreeFinder func(*rows.Result) tree.Tree

// EndTree ends a tree as a stop does, and spares what others depend on. It asks find again after each new scan.
func (c *Core) EndTree(ctx context.Context, view *rows.Result, find TreeFinder) model.Result {
	k := newKiller(c, view, nil)
	k.more = find
	for _, m := range k.unneeded(find(view)) {
		k.enlist(m, "")
	}
	k.run(ctx, model.DefaultGrace)
	return cleanResult(k.result())
}

// WouldEnd lists the processes that EndTree would signal first.
func (c *Core) WouldEnd(view *rows.Result, find TreeFinder) []model.Member {
	return newKiller(c, view, nil).unneeded(find(view))
}
