package rows

import "agentwall/model"

// noteFence shows the fence of a live session's run, and flags a signal that it has lately refused.
func (d describer) noteFence(row *Row) {
	for i := range row.Claims {
		fence, fenced := d.Fences[row.Claims[i].File.Path]
		if !fenced || row.Claims[i].Status != model.Live {
			continue
		}
		row.Fence = &fence
		if fence.Last != nil && d.Time.Sub(fence.Last.Time.Time) < model.StrayFor {
			row.Raise(model.StraySignal)
		}
	}
}
