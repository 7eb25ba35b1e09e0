package cli

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/krr-toolkit/krr/io/text"
)

// progressBar shows the task in hand on stderr, once the work has gone on long enough to want it.
type progressBar struct {
	mutex sync.Mutex
	start time.Time
	task  string
	bar   *progressbar.ProgressBar
}

func (p *progressBar) update(task string, fraction float64) {
	const patience, steps = 500 * time.Millisecond, 1000
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.start.IsZero() {
		p.start = time.Now()
	}
	if time.Since(p.start) < patience {
		return
	}
	if p.bar == nil || task != p.task {
		p.erase()
		p.task, p.bar = task, progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(text.Escape(task)), progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = p.bar.Set(min(steps-1, int(fraction*steps))) // a bar that cannot be drawn is no reason to stop
}

// clear takes the bar off the terminal.
func (p *progressBar) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
}

func (p *progressBar) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
