#include <cstdio>
#include <vector>

auto get_square = [](int value) { return value * value; };
#pragma acc routine(get_square) seq

int main() {
    std::vector<int> values{1, 2, 3, 4};
    int *data = values.data();
    int sum = 0;
    int last = 0;
#pragma acc data copy(data[0:4])
#pragma acc host_data use_device(data)
    {
        std::vector<int>::iterator first(data);
        struct {
            std::vector<int>::iterator first;
            auto begin() { return first; }
            auto end() { return first + 4; }
        } range{first};
#pragma acc parallel loop
        for (int &value : range) value = get_square(value);
#pragma acc parallel loop reduction(+:sum)
        for (auto position = range.begin(); position != range.end(); position++) sum += *position;
#pragma acc parallel loop copy(last)
        for (int value : range) last += value; // expect: loop-race
    }
    char text[] = "abc";
#pragma acc parallel loop
    for (char *position = text; position < text + 3; position++) *position += 1;
    printf("%d %d %s\n", values[3], sum, text);
}
