//go:build realagents

package realagents

import "testing"

func TestTheUsageOfTheOptionalAgentsIsWhatTheModelServed(t *testing.T) {
	for k, flags := range map[kind][]string{qwen: {"-p"}, pi: {"-p"}, kilo: {"run"}, droid: {"exec"}} {
		t.Run(k.name, func(t *testing.T) {
			subjectOf(k).scenario(t, func(b *box) {
				b.prompt(append([]string{k.name}, flags...)...)
				var calls, total int64
				for _, served := range b.model.served() {
					// Of these, only Qwen records the calls that it makes on the side.
					if !served.aside || k == qwen {
						calls, total = calls+1, total+served.totalTokens()
					}
				}
				report := b.usage(k)
				got := report.Totals
				if calls == 0 || got.TotalTokens != total || got.OutputTokens != calls*outputTokens || got.CacheReadTokens != calls*cachedTokens {
					b.Errorf("%d tokens were served in %d calls, and the totals are %+v", total, calls, got)
				}
				if len(report.Rows) != 1 || len(report.Problems) > 0 {
					b.Errorf("want one session and no problems: %+v", report)
				}
			})
		})
	}
}
