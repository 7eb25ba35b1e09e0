package solve

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/papers"
)

func ExampleSimulateNetwork() {
	ctx := context.Background()
	data, _ := papers.Sphere{Dim: 5}.Draw(ctx, papers.Sample{Rows: 100})
	trials, err := SimulateNetwork(ctx, data, NetworkOptions{NetworkWidth: 64, SimulateOptions: SimulateOptions{Samples: []int{20}, Trials: new(3)}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(*trials.Rows[0].Converged, "converged; error below a quarter:", trials.Rows[0].Error < 0.25)
	// Output: 3 converged; error below a quarter: true
}

// checkNetworksFollowKernel holds networks to within 5% of regression with their NTK on the same draws.
func checkNetworksFollowKernel(t *testing.T, data schemas.Dataset, o NetworkOptions) {
	t.Helper()
	want := succeeded(Simulate(t.Context(), succeeded(kernels.Gram(t.Context(), data, o.kernel())), o.SimulateOptions)).Rows
	for i, got := range succeeded(SimulateNetwork(t.Context(), data, o)).Rows {
		t.Logf("%d samples, ridge %g: networks %.5f, kernel %.5f", got.Samples, got.Ridge, got.Error, want[i].Error)
		if !(math.Abs(got.Error/want[i].Error-1) <= 0.05 && math.Abs(got.Ridge-want[i].Ridge) <= 1e-12*got.Ridge) ||
			got.Samples != want[i].Samples || *got.Converged != *o.Trials || *got.NetworkWidth != o.NetworkWidth {
			t.Errorf("networks give %+v with %d converged, and the kernel %+v", got, *got.Converged, want[i])
		}
	}
}

func TestNetworksFollowTheKernelOnTheSameDraws(t *testing.T) {
	data := succeeded(papers.Sphere{Dim: 8, TestRadius: 1.5, Power: []float64{0, 1, 0.5}}.Draw(t.Context(), papers.Sample{Rows: 25}))
	for _, common := range []SimulateOptions{
		{Samples: []int{4, 10}, Ridges: []float64{0, 0.1}, Noise: 0.1, Trials: new(2), Seed: 1},
		{Samples: []int{10}, Draw: DrawHoldout, Trials: new(2)},
	} {
		checkNetworksFollowKernel(t, data, NetworkOptions{SimulateOptions: common, NetworkWidth: 8000, HiddenLayers: new(1), BiasStd: new(0.2)})
	}
}

func TestNetworksFollowTheKernelWhateverTheTargetsUnit(t *testing.T) {
	for _, power := range []float64{1e-24, 1e24} {
		data := succeeded(papers.Sphere{Dim: 8, Power: []float64{0, power}}.Draw(t.Context(), papers.Sample{Rows: 25}))
		checkNetworksFollowKernel(t, data, NetworkOptions{SimulateOptions: SimulateOptions{Samples: []int{6}, Trials: new(2)}, NetworkWidth: 8000, HiddenLayers: new(1)})
	}
}

func TestNetworksFollowTheKernelOnMNIST(t *testing.T) {
	data := eightsAndNines(t, 1000)
	o := NetworkOptions{SimulateOptions: SimulateOptions{Samples: []int{30}, Ridges: []float64{0}, Trials: new(5)}, NetworkWidth: 2000}
	checkNetworksFollowKernel(t, data, o)
	data.TrainWeight, data.TestWeight = make([]float64, 1000), make([]float64, 1000)
	for i := range 1000 {
		data.TrainWeight[i], data.TestWeight[i] = math.Exp(-float64(i)/50), float64(i%3)
	}
	checkNetworksFollowKernel(t, data, o)
}

func TestNetworksThatHaveNotConvergedSaySo(t *testing.T) {
	data := succeeded(papers.Sphere{Dim: 4}.Draw(t.Context(), papers.Sample{Rows: 40}))
	trials := succeeded(SimulateNetwork(t.Context(), data, NetworkOptions{NetworkWidth: 30, MaxSteps: 20,
		SimulateOptions: SimulateOptions{Samples: []int{15, 20}, Ridges: []float64{0, 1e3}, Trials: new(2)}}))
	for _, row := range trials.Rows {
		if want := map[float64]int{0: 0, 1e3: 2}[row.Ridge]; *row.Converged != want {
			t.Errorf("ridge %g: %d converged, want %d", row.Ridge, *row.Converged, want)
		}
	}
	if warnings := trials.History[1].Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "4 of the 8 networks had not converged") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestSimulateNetworkRefusals(t *testing.T) {
	y := dense.Wrap(2, 1, []float64{1, -1})
	good := schemas.NewDataset(y, y)
	for message, c := range map[string]struct {
		data    schemas.Dataset
		options NetworkOptions
	}{
		"no targets":             {schemas.NewDataset(y, dense.Matrix{}), NetworkOptions{}},
		"overflow or vanish":     {schemas.NewDataset(dense.Wrap(2, 1, []float64{1, 1e200}), y), NetworkOptions{}},
		"`Alpha` is":             {good, NetworkOptions{Alpha: 1e20}},
		"`BiasStd` must":         {good, NetworkOptions{BiasStd: new(-1.0)}},
		"`NetworkWidth` is -1":   {good, NetworkOptions{NetworkWidth: -1}},
		"smaller `NetworkWidth`": {good, NetworkOptions{NetworkWidth: 1e6}},
		"errors overflow":        {schemas.NewDataset(y, dense.Wrap(2, 1, []float64{1e200, 1e200})), NetworkOptions{NetworkWidth: 8}},
	} {
		_, err := SimulateNetwork(job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 1e9}), c.data, c.options)
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, want one that says %q", err, message)
		}
	}
}
