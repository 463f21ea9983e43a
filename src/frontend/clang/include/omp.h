/* The routines of OpenMP for the host, on which each team has one thread. */
#ifndef ACCSIM_OMP_H
#define ACCSIM_OMP_H

typedef struct { void *state; } omp_lock_t;
typedef struct { void *state; } omp_nest_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;

#ifdef __cplusplus
extern "C" {
#endif

#define ACCSIM_ROUTINE __attribute__((nothrow))

ACCSIM_ROUTINE int omp_get_active_level(void);
ACCSIM_ROUTINE int omp_get_default_device(void);
ACCSIM_ROUTINE int omp_get_device_num(void);
ACCSIM_ROUTINE int omp_get_dynamic(void);
ACCSIM_ROUTINE int omp_get_initial_device(void);
ACCSIM_ROUTINE int omp_get_max_active_levels(void);
ACCSIM_ROUTINE int omp_get_max_threads(void);
ACCSIM_ROUTINE int omp_get_nested(void);
ACCSIM_ROUTINE int omp_get_num_devices(void);
ACCSIM_ROUTINE int omp_get_num_places(void);
ACCSIM_ROUTINE int omp_get_num_procs(void);
ACCSIM_ROUTINE int omp_get_num_teams(void);
ACCSIM_ROUTINE int omp_get_num_threads(void);
ACCSIM_ROUTINE int omp_get_team_num(void);
ACCSIM_ROUTINE int omp_get_thread_limit(void);
ACCSIM_ROUTINE int omp_get_thread_num(void);
ACCSIM_ROUTINE int omp_in_parallel(void);
ACCSIM_ROUTINE int omp_is_initial_device(void);

ACCSIM_ROUTINE void omp_set_default_device(int value);
ACCSIM_ROUTINE void omp_set_dynamic(int value);
ACCSIM_ROUTINE void omp_set_max_active_levels(int value);
ACCSIM_ROUTINE void omp_set_nested(int value);
ACCSIM_ROUTINE void omp_set_num_threads(int value);
ACCSIM_ROUTINE void omp_set_schedule(omp_sched_t kind, int chunk_size);

ACCSIM_ROUTINE void omp_init_lock(omp_lock_t *lock);
ACCSIM_ROUTINE void omp_destroy_lock(omp_lock_t *lock);
ACCSIM_ROUTINE void omp_set_lock(omp_lock_t *lock);
ACCSIM_ROUTINE void omp_unset_lock(omp_lock_t *lock);
ACCSIM_ROUTINE void omp_init_nest_lock(omp_nest_lock_t *lock);
ACCSIM_ROUTINE void omp_destroy_nest_lock(omp_nest_lock_t *lock);
ACCSIM_ROUTINE void omp_set_nest_lock(omp_nest_lock_t *lock);
ACCSIM_ROUTINE void omp_unset_nest_lock(omp_nest_lock_t *lock);

ACCSIM_ROUTINE double omp_get_wtick(void);
ACCSIM_ROUTINE double omp_get_wtime(void);

#undef ACCSIM_ROUTINE

#ifdef __cplusplus
}
#endif

#endif
