// Row-major CBLAS, FFTW's layouts, netCDF and HDF5. Whatever a routine must not read is undefined.
// flags: -lblas -lfftw3 -lnetcdf -lhdf5_serial -I/usr/include/hdf5/serial
#include <cblas.h>
#include <fftw3.h>
#include <hdf5.h>
#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>

static double *create_rows(int row_count, int len, int stride) {
    double *values = fftw_alloc_real(64);
    for (int i = 0; i < row_count; i++)
        for (int j = 0; j < len; j++) values[i * stride + j] = (5 * i + 3 * j * j + 2) % 7;
    return values;
}

static void print_rows(const double *values, int row_count, int len, int stride) {
    for (int i = 0; i < row_count; i++)
        for (int j = 0; j < len; j++) printf("%ld ", lround(100 * values[i * stride + j]));
    puts("");
}

static void call_cblas(void) {
    double *c = create_rows(0, 0, 0), *upper = create_rows(1, 2, 0);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 2, 4, 3, 2, create_rows(2, 3, 5), 5, create_rows(4, 3, 4), 4, 0, c, 6);
    upper[4] = 5;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 2, 4, 1, upper, 3, c, 6);
    print_rows(c, 2, 4, 6);
    cblas_zdotc_sub(2, c, 1, c + 6, 1, upper);
    print_rows(upper, 1, 2, 0);
    printf("%g %d\n", cblas_sdot(2, (float[]){1, 2}, 1, (float[]){3, 4}, -1), (int)cblas_idamax(4, c, 1));
}

static void call_fftw(void) {
    double *padded = create_rows(3, 4, 6), *output = create_rows(0, 0, 0);
    fftw_execute(fftw_plan_dft_r2c_2d(3, 4, padded, (fftw_complex *)padded, FFTW_ESTIMATE));
    print_rows(padded, 3, 6, 6);
    fftw_execute(fftw_plan_dft_c2r(2, (int[]){3, 4}, (fftw_complex *)padded, output, FFTW_ESTIMATE));
    print_rows(output, 1, 12, 0);

    fftw_r2r_kind kinds[] = {FFTW_REDFT10, FFTW_RODFT00};
    output = create_rows(0, 0, 0);
    fftw_plan plan = fftw_plan_many_r2r(2, (int[]){2, 3}, 2, create_rows(0, 0, 0), (int[]){2, 5}, 1, 10, output, NULL, 2, 1, kinds, FFTW_MEASURE);
    fftw_execute_r2r(plan, create_rows(4, 3, 5), output);
    fftw_destroy_plan(plan);
    print_rows(output, 1, 12, 0);

    output = create_rows(0, 0, 0);
    fftw_iodim dimension = {4, 8, 1}, batch = {2, 1, 5};
    fftw_execute(fftw_plan_guru_dft_r2c(1, &dimension, 1, &batch, create_rows(4, 2, 8), (fftw_complex *)output, FFTW_ESTIMATE));
    print_rows(output, 2, 6, 10);
}

static void call_netcdf(void) {
    int file, dimensions[2], variable;
    size_t len;
    char name[NC_MAX_NAME + 1], units[8];
    double *values = create_rows(0, 0, 0);
    puts(nc_strerror(nc_open("missing.nc", NC_NOWRITE, &file)));
    nc_create("a.nc", NC_NETCDF4, &file);
    nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]);
    nc_def_dim(file, "x", 3, &dimensions[1]);
    nc_def_var(file, "v", NC_FLOAT, 2, dimensions, &variable);
    nc_put_att_text(file, variable, "units", 3, "m/s");
    nc_put_varm_double(file, variable, (size_t[]){0, 0}, (size_t[]){2, 3}, NULL, (ptrdiff_t[]){1, 4}, create_rows(3, 2, 4));
    nc_get_var_double(file, variable, values);
    nc_get_att(file, variable, "units", units);
    nc_inq_dim(file, dimensions[0], name, &len);
    printf("%d %s %zu %.3s\n", nc_close(file), name, len, units);
    print_rows(values, 1, 6, 0);
}

static void call_hdf5(void) {
    hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){6}, NULL), halo = H5Screate_simple(2, (hsize_t[]){3, 5}, NULL);
    hid_t dataset = H5Dcreate(file, "d", H5T_IEEE_F32BE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    double *values = create_rows(0, 0, 0);
    H5Sselect_hyperslab(halo, H5S_SELECT_SET, (hsize_t[]){0, 0}, NULL, (hsize_t[]){2, 3}, NULL);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, halo, space, H5P_DEFAULT, create_rows(2, 3, 5));
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    print_rows(values, 1, 6, 0);
    printf("%d\n", H5Dclose(dataset) + H5Fclose(file));
}

int main(void) {
    call_cblas();
    call_fftw();
    call_netcdf();
    call_hdf5();
}
