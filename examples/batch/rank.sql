-- For each dataset and size, the kernels and bandwidths in order of their forecast error.
-- Each gets its best ridge, and the mean over the seeds.
with forecasts as (
    select dataset, samples, kernel, bandwidth, seed, min(coalesce(eg_fresh, eg)) as forecast
    from read_parquet('results/curves/**/*.parquet', union_by_name = true)
    group by all
)
select
    dataset,
    samples,
    rank() over (partition by dataset, samples order by avg(forecast)) as rank,
    kernel,
    bandwidth,
    avg(forecast) as forecast,
    stddev(forecast) as spread
from forecasts
group by dataset, samples, kernel, bandwidth
order by dataset, samples, rank;
